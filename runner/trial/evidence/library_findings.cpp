// Libraries that only one side loads, loads from elsewhere, or lets win a symbol.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "runner/trial/evidence/findings.hpp"
#include "runner/trial/evidence/names.hpp"

namespace reprobox::evidence {
namespace {

using sandbox::Activity;
using sandbox::Takeover;

std::set<std::string> families_of(const Strings& libraries) {
  std::set<std::string> families;
  for (const std::string& library : libraries) families.insert(library_family(library));
  return families;
}

std::string real_path_of(const Activity& activity, const std::string& library) {
  const auto real = activity.real_paths.find(library);
  return real != activity.real_paths.end() ? real->second : library;
}

std::set<std::string> real_paths_of(const Activity& activity) {
  std::set<std::string> paths;
  for (const std::string& library : activity.libraries) paths.insert(without_usr(real_path_of(activity, library)));
  return paths;
}

bool has_takeover(const Activity& activity, const Takeover& wanted) {
  return std::ranges::any_of(activity.takeovers, [&](const Takeover& takeover) {
    return library_family(takeover.provider) == library_family(wanted.provider) &&
           library_family(takeover.displaced) == library_family(wanted.displaced);
  });
}

// "_Unwind_" of _Unwind_Resume and "absl::" of absl::Mutex::Lock: the interface that a function belongs to.
std::string interface_of(const std::string& function) {
  const std::string name = short_function(function);
  const std::size_t end = name.find_first_of("_:", name.find_first_not_of('_'));
  return end == std::string::npos || name.starts_with("std::") ? name : name.substr(0, end + 1);
}

struct Suspect {
  std::string symbol;
  int ties = 0;
};

// The symbol to name, and how closely the takeover is tied to the failure.
Suspect suspect_in(const Takeover& takeover, const Comparison& runs) {
  const auto& frames = runs.failure.frames;
  const auto innermost = [&](const auto& fits) {
    return std::any_of(frames.begin(), frames.begin() + std::min<std::ptrdiff_t>(std::ssize(frames), 8), fits);
  };
  const int module_ties = runs.ties_of(takeover.provider);
  for (const std::string& symbol : takeover.symbols) {
    if (innermost([&](const auto& frame) {
          return frame.function == symbol && frame.module == file_name(takeover.provider);
        })) {
      return {symbol, weight::in_backtrace + weight::slight_tie};
    }
  }
  for (const std::string& symbol : takeover.symbols) {
    if (innermost([&](const auto& frame) { return interface_of(frame.function) == interface_of(symbol); })) {
      return {symbol, std::max(weight::tie, module_ties)};
    }
  }
  const bool has_malloc = std::ranges::count(takeover.symbols, "malloc") > 0;
  return {has_malloc ? "malloc" : takeover.symbols.front(),
          std::max(module_ties, runs.ties_of(takeover.displaced) / 2)};
}

std::string exchange_sentence(const Comparison& runs, const std::string& bad, const std::string& good) {
  if (without_usr(bad) == without_usr(good)) {
    const std::string now = real_path_of(runs.bad, bad);
    const std::string before = real_path_of(runs.good, good);
    const bool same_folder = without_usr(folder_name(now)) == without_usr(folder_name(before));
    return fmt::format("{} leads to {} instead of {}", file_name(bad), same_folder ? file_name(now) : now,
                       same_folder ? file_name(before) : before);
  }
  if (file_name(bad) == file_name(good)) {
    return fmt::format("it loads {} from {} instead of {}", file_name(bad), folder_name(bad), folder_name(good));
  }
  return fmt::format("it loads {} instead of {}", file_name(bad), file_name(good));
}

}  // namespace

Findings rebound_symbols(const Comparison& runs) {
  const std::set<std::string> before = families_of(runs.good.libraries);
  Findings findings;
  for (const Takeover& takeover : runs.bad.takeovers) {
    if (takeover.symbols.empty() || has_takeover(runs.good, takeover)) continue;
    const auto [symbol, ties] = suspect_in(takeover, runs);
    const std::string provider = file_name(takeover.provider);
    const std::string displaced =
        provider == file_name(takeover.displaced) ? takeover.displaced : file_name(takeover.displaced);
    const bool is_new =
        !before.contains(library_family(provider)) && std::ranges::count(runs.bad.libraries, takeover.provider) > 0;
    const std::string name = short_function(symbol);
    Finding finding{is_new ? fmt::format("it also loads {}, which takes over {} from {}", provider, name, displaced)
                           : fmt::format("{} takes over {} from {}", provider, name, displaced),
                    provider, weight::exchange, ties};
    // Replacing malloc is what an allocator is for, and copies of an inline function are meant to be alike.
    if (is_allocation(symbol)) finding.weight -= weight::slight_tie;
    if (takeover.inline_only || !before.contains(library_family(takeover.displaced))) finding.weight = weight::hint;
    findings.push_back(std::move(finding));
  }
  return findings;
}

Findings exchanged_libraries(const Comparison& runs) {
  const std::set<std::string> good_files = real_paths_of(runs.good);
  const std::set<std::string> bad_files = real_paths_of(runs.bad);
  std::multimap<std::string, std::string> replaced;
  for (const std::string& library : runs.good.libraries) {
    if (!bad_files.contains(without_usr(real_path_of(runs.good, library))))
      replaced.emplace(library_family(library), library);
  }
  Findings findings;
  for (const std::string& library : runs.bad.libraries) {
    const auto [first, end] = replaced.equal_range(library_family(library));
    if (first == end || good_files.contains(without_usr(real_path_of(runs.bad, library)))) continue;
    const auto namesake =
        std::find_if(first, end, [&](const auto& entry) { return file_name(entry.second) == file_name(library); });
    const std::string& former = (namesake != end ? namesake : first)->second;
    findings.push_back(
        {exchange_sentence(runs, library, former), file_name(library), weight::exchange, runs.ties_of(library)});
  }
  return findings;
}

Findings added_libraries(const Comparison& runs) {
  if (runs.good.truncated) return {};
  const std::set<std::string> before = families_of(runs.good.libraries);
  Findings findings;
  for (const std::string& library : runs.bad.libraries) {
    if (before.contains(library_family(library))) continue;
    const int ties = runs.ties_of(library);
    const std::string name = file_name(library);
    findings.push_back(
        {fmt::format("it also loads {}{}", name, ties == weight::in_backtrace ? ", which is in the backtrace" : ""),
         name, is_runtime(name) ? weight::hint : weight::addition, ties});
  }
  return findings;
}

Findings dropped_libraries(const Comparison& runs) {
  if (runs.bad.truncated) return {};
  const std::set<std::string> loaded = families_of(runs.bad.libraries);
  const auto is_loaded = [&](const std::string& library) { return loaded.contains(library_family(library)); };
  const Strings& wanted = runs.good.libraries;
  Findings findings;
  for (auto library = wanted.begin(); library != wanted.end(); ++library) {
    if (is_loaded(*library)) continue;
    const std::string name = file_name(*library);
    const auto takeover = std::ranges::find_if(runs.good.takeovers, [&](const Takeover& one) {
      return one.provider == *library && is_loaded(one.displaced) && !one.inline_only && !one.symbols.empty();
    });
    // The bad side may just not have lived to load the rest, but only a library loaded at the start can displace libc.
    const bool got_further = std::any_of(library, wanted.end(), is_loaded);
    if (takeover != runs.good.takeovers.end() && (got_further || is_runtime(takeover->displaced))) {
      findings.push_back({fmt::format("it does not load {}, which on the good side takes over {} from {}", name,
                                      short_function(takeover->symbols.front()), file_name(takeover->displaced)),
                          name, weight::exchange, runs.ties_of(*library)});
    } else if (got_further) {
      const bool alone = loaded.size() + 1 == families_of(wanted).size();
      findings.push_back(
          {"it does not load " + name, name, alone ? weight::addition : weight::hint, runs.ties_of(*library)});
    }
  }
  return findings;
}

Findings reordered_libraries(const Comparison& runs) {
  const Strings& good = runs.good.libraries;
  const Strings& bad = runs.bad.libraries;
  if (real_paths_of(runs.good) != real_paths_of(runs.bad)) return {};
  const auto [earlier, instead] = std::ranges::mismatch(good, bad, {}, file_name, file_name);
  if (earlier == good.end() || instead == bad.end()) return {};
  const auto later = std::ranges::find(instead, bad.end(), file_name(*earlier), file_name);
  // Order decides who wins a symbol. An interpreter's modules keep theirs to themselves.
  if (later == bad.end() || !file_name(*later).starts_with("lib")) return {};
  return {{fmt::format("it loads {} after {} instead of before it", file_name(*later), file_name(*(later - 1))),
           file_name(*later), weight::worth_saying, runs.ties_of(*later)}};
}

}  // namespace reprobox::evidence

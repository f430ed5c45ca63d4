// Files that the bad side looks for in vain, may not use, or finds where the good side does not.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "runner/trial/evidence/findings.hpp"
#include "runner/trial/evidence/names.hpp"

namespace reprobox::evidence {
namespace {

using sandbox::Activity;
using PathsByName = std::map<std::string, Strings>;

// Caches, translations and the sources that a traceback quotes are looked for by programs that can do without them.
bool is_optional(const std::string& path) {
  const std::string name = file_name(path);
  // Python tries a compiled __init__ for every package before it reads __init__.py.
  if (name.starts_with("__init__.") && name.ends_with(".so")) return true;
  // Without its file the zone is UTC, and one such as EST5 needs none.
  if (path == "/etc/localtime" ||
      (folder_name(path).ends_with("/zoneinfo") && name.find_first_of("0123456789") != name.npos))
    return true;
  return contains(path, "/__pycache__") || name.ends_with(".mo") || name.ends_with(".debug") || name.starts_with('<') ||
         name.ends_with(".cache") || name == "locale.alias" || name == "locale-archive" || name.empty();
}

bool is_library(const std::string& path) { return path.ends_with(".so") || contains(file_name(path), ".so."); }

std::string_view path_of(const std::string& path) { return path; }
std::string_view path_of(const std::pair<const std::string, Strings>& entry) { return entry.first; }

template <typename Paths>
bool has_entry_beneath(const Paths& paths, const std::string& folder) {
  const auto next = paths.lower_bound(folder + "/");
  return next != paths.end() && path_of(*next).starts_with(folder + "/");
}

bool is_folder(const Activity& activity, const std::string& path) {
  return has_entry_beneath(activity.used, path) || has_entry_beneath(activity.missing, path) ||
         has_entry_beneath(activity.written, path);
}

template <typename Paths>
PathsByName files_by_name(const Activity& activity, const Paths& paths) {
  PathsByName files;
  for (const auto& entry : paths) {
    const std::string path(path_of(entry));
    if (!is_optional(path) && !is_folder(activity, path)) files[file_name(path)].push_back(path);
  }
  return files;
}

bool uses(const Activity& activity, const std::string& path) {
  return activity.used.contains(path) || activity.used.contains(without_usr(path)) ||
         activity.used.contains("/usr" + path);
}

int ties_of_failure(const Comparison& runs, const std::string& path) {
  const Strings& latest = runs.bad.last_failures;
  const auto last = std::find_if_not(latest.rbegin(), latest.rend(), [&](const std::string& failed) {
    return is_optional(failed) || is_folder(runs.bad, failed);
  });
  return runs.ties_of(path) + (last != latest.rend() && file_name(*last) == file_name(path) ? weight::slight_tie : 0);
}

// Of the places where one name was tried, the one to speak of. A search starts with the one that was meant,
// which is also the most specific.
const std::string& likeliest_place(const Comparison& runs, const Strings& places) {
  const Strings& latest = runs.bad.last_failures;
  return *std::ranges::max_element(places, {}, [&](const std::string& path) {
    const auto tried = std::ranges::find(latest, path);
    const std::ptrdiff_t age = tried == latest.end() ? std::ssize(latest) + 1 : latest.end() - tried;
    return std::tuple(uses(runs.good, path), !runs.bad.missing.at(path).empty(), !runs.good.missing.contains(path), age,
                      path.size());
  });
}

std::string missing_sentence(const Comparison& runs, const Strings& places, const Strings& found_by_good) {
  const std::string& path = likeliest_place(runs, places);
  const std::string name = file_name(path);
  const Strings& similar = runs.bad.missing.at(path);
  const bool searched = places.size() > 1 && (is_library(path) || contains(path, "bin/"));
  const std::string start = "looked for " + (searched ? name : path);
  if (std::ranges::count(similar, name) > 0) return fmt::format("looked for {}, which is a broken link", path);
  if (!similar.empty())
    return fmt::format("{}; {} {} there", start, listed(similar), similar.size() == 1 ? "is" : "are");
  if (found_by_good.empty()) return start + ", which is not there";
  if (!searched && uses(runs.good, path)) return start + ", which only the good side has";
  return fmt::format("{} in vain; the good side finds {}", start, found_by_good.front());
}

// "flask" of .../site-packages/flask/app.py, and nothing for a file of no Python package.
std::string python_package_of(const std::string& path) {
  constexpr std::string_view mark = "-packages/";
  const std::size_t at = path.find(mark);
  if (at == std::string::npos) return "";
  return path.substr(at + mark.size(), path.find('/', at + mark.size()) - at - mark.size());
}

// Two files may share a name such as __init__.py by chance, and the bad side may have died before it read the other.
bool stands_in_for(const Comparison& runs, const std::string& now, const std::string& before, bool is_rare_name) {
  const bool in_two_packages = contains(now, "-packages/") && contains(before, "-packages/");
  if (in_two_packages && python_package_of(now) != python_package_of(before)) return false;
  return runs.good.missing.contains(now) || runs.bad.missing.contains(before) ||
         file_name(folder_name(now)) == file_name(folder_name(before)) || (is_rare_name && !in_two_packages);
}

}  // namespace

Findings missing_files(const Comparison& runs) {
  PathsByName good_files = files_by_name(runs.good, runs.good.used);
  const PathsByName bad_files = files_by_name(runs.bad, runs.bad.used);
  Findings findings;
  for (const auto& [name, places] : files_by_name(runs.bad, runs.bad.missing)) {
    const std::string& path = likeliest_place(runs, places);
    const bool lost = uses(runs.good, path);
    // A search that ended well is an exchange at most.
    if (bad_files.contains(name) && (!lost || is_library(path) || bad_files.at(name).size() == 1)) continue;
    // Among several files of that name, none is known to be the one that was wanted.
    const Strings found_by_good = lost ? Strings{path} : good_files[name].size() == 1 ? good_files[name] : Strings();
    if (found_by_good.empty() && (runs.good.missing.contains(path) || runs.good.truncated)) continue;
    Finding finding{missing_sentence(runs, places, found_by_good), name, weight::loss, ties_of_failure(runs, path)};
    if (found_by_good.empty()) finding.weight = weight::hint;
    if (!found_by_good.empty()) finding.experiment = {found_by_good.front(), true};
    if (!runs.bad.missing.at(path).empty()) finding.ties += weight::slight_tie;
    findings.push_back(std::move(finding));
  }
  return findings;
}

Findings refused_files(const Comparison& runs) {
  Findings findings;
  for (const auto& [path, reason] : runs.bad.refused) {
    if (runs.good.refused.contains(path) || is_optional(path)) continue;
    const bool lost = uses(runs.good, path) || runs.good.written.contains(path);
    findings.push_back({fmt::format("could not use {}: {}", path, reason), file_name(path),
                        lost ? weight::loss : weight::hint, ties_of_failure(runs, path)});
  }
  return findings;
}

Findings exchanged_files(const Comparison& runs) {
  PathsByName good_files = files_by_name(runs.good, runs.good.used);
  Findings findings;
  for (auto [name, now] : files_by_name(runs.bad, runs.bad.used)) {
    Strings& before = good_files[name];
    const bool is_rare_name = now.size() == 1 && before.size() == 1;
    std::erase_if(now, [&](const std::string& path) { return uses(runs.good, path); });
    std::erase_if(before, [&](const std::string& path) { return uses(runs.bad, path); });
    if (now.size() != 1 || before.size() != 1 || is_library(now[0])) continue;
    if (!stands_in_for(runs, now[0], before[0], is_rare_name)) continue;
    const bool is_program = std::ranges::count(runs.bad.programs, now[0]) > 0;
    findings.push_back({fmt::format("it {} {} instead of {}", is_program ? "runs" : "reads", now[0], before[0]), name,
                        weight::exchange - weight::slight_tie, is_program ? weight::tie : runs.ties_of(now[0])});
    // A file that only shadows the good side's can be taken away to see whether it matters.
    if (runs.good.missing.contains(now[0]) && !runs.bad.missing.contains(before[0]))
      findings.back().experiment = {now[0]};
  }
  return findings;
}

Findings added_files(const Comparison& runs) {
  Findings findings;
  for (const std::string& path : runs.bad.used) {
    if (!runs.good.missing.contains(path) || is_library(path) || is_optional(path) || is_folder(runs.bad, path))
      continue;
    findings.push_back({fmt::format("it finds {}, which the good side looks for and does not have", path),
                        file_name(path), weight::exchange - weight::slight_tie, runs.ties_of(path), Experiment{path}});
  }
  return findings;
}

}  // namespace reprobox::evidence

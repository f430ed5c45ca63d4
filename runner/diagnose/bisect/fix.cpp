// Which fix to give, and the run that bears it out.
#include <re2/re2.h>

#include <algorithm>

#include "runner/diagnose/bisect/answer.hpp"
#include "runner/model/source_tree.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox {
namespace {

using search::Indices;

// These make a program trip over damaged memory that it would otherwise read unnoticed.
bool is_debug_allocator(const Delta& delta) {
  static const RE2 setting(
      R"((?s)(MALLOC_PERTURB_|MALLOC_CHECK_|PYTHONDEVMODE)=.+|PYTHONMALLOC=.*debug.*|MALLOC_CONF=.*junk.*|)"
      R"(GLIBC_TUNABLES=.*malloc\.(perturb|check).*|G_SLICE=.*debug.*|)"
      R"(LD_PRELOAD=.*lib(c_malloc_debug|efence|duma|tcmalloc(_minimal)?_debug)\b.*)",
      RE2::Latin1);
  return delta.id.kind() == DeltaKind::env && delta.bad.is_string() &&
         RE2::FullMatch(delta.id.name() + "=" + value_text(delta.bad), setting);
}

struct Candidate {
  Indices fix;
  std::size_t member;  // of the cause at hand
  bool other_stdout;
  bool debug_allocator;
};

// `fix` with one member of `cause` in place of another, wherever that was run and passed.
std::vector<Candidate> candidates_for(const Search& search, const Indices& fix, const Indices& cause, bool is_crash) {
  const auto chosen = std::ranges::find_first_of(fix, cause);
  if (chosen == fix.end()) return {};
  std::vector<Candidate> candidates;
  for (const std::size_t member : cause) {
    if (member != *chosen && std::ranges::count(fix, member) > 0) continue;
    Indices other = fix;
    other[chosen - fix.begin()] = member;
    std::ranges::sort(other);
    const std::vector<LoggedTrial> runs =
        search.log.whole_entries({}, mix_text(search::taken_back(search.problem, other)));
    const auto passed = [](const LoggedTrial& trial) { return trial.verdict == Verdict::pass; };
    if (runs.empty() || !std::ranges::all_of(runs, passed)) continue;
    const Candidate candidate{other, member, std::ranges::all_of(runs, &LoggedTrial::other_stdout),
                              is_crash && is_debug_allocator(search.sides.deltas()[member])};
    candidates.insert(member == *chosen ? candidates.begin() : candidates.end(), candidate);
  }
  return candidates;
}

using SmallerFixes = std::map<DeltaId, SmallerFix>;

// Whether the bad side passes with these values, and with its packages resolved afresh where the fix has any.
std::optional<bool> passes_as_applied(const Search& search, const Answer& answer, const SmallerFixes& smaller,
                                      const std::string& label) {
  Bisection& bisection = search.bisection;
  Environment values = bisection.fix_values;
  Trial trial = answer.fixed;
  for (const auto& [id, fix] : smaller) {
    // A record does not keep a file's whole text for the sake of some lines.
    if (fix.lines.empty()) values[id] = fix.value;
    if (id.kind() == DeltaKind::git) {
      take_tree(id, fix.files, trial.environment);
    } else if (!id.is_package()) {
      trial.environment[id] = fix.value;
    }
  }
  if (const auto pins = search.sides.pins_as_fixed(values)) {
    trial.pins = pins;
  } else if (std::ranges::any_of(smaller, [](const auto& entry) { return entry.first.is_package(); })) {
    return false;
  }
  if (smaller.empty() && trial.pins && *trial.pins == *answer.fixed.pins) return true;
  const Stage stage{Stage::Kind::fix};
  const std::size_t runs = bisection.flaky ? std::max<std::size_t>(bisection.fix_runs.runs, 1) : 1;
  const std::optional<bool> passed = search.log.passes(stage, {label, [&] { return trial; }}, runs);
  if (passed != true) return passed;
  bisection.fix_values = values;
  bisection.fix_runs = search.log.tally(stage, label);
  for (const auto& [id, fix] : smaller) {
    if (!fix.lines.empty()) bisection.fix_steps.push_back({id, fix.lines});
  }
  return true;
}

// The newest release that passes may not go with the rest of the request, while the good side's does.
bool tries_smaller(const Search& search, const Answer& answer, const SmallerFixes& smaller) {
  try {
    return !smaller.empty() && passes_as_applied(search, answer, smaller, "") != false;
  } catch (const Error& error) {
    if (error.fault() != Fault::environment) throw;
    return false;
  }
}

// A build tool is not held by a plain pin.
void note_pin_lines(const Search& search) {
  Bisection& bisection = search.bisection;
  for (const Delta& delta : search.sides.deltas()) {
    const auto value = bisection.fix_values.find(delta.id);
    if (delta.builds.empty() || value == bisection.fix_values.end() || value->second.is_null()) continue;
    bisection.fix_steps.push_back(
        {.id = delta.id, .specs = search.sides.mixer()->pin_lines(delta.id.text(), value->second)});
  }
}

}  // namespace

void choose_fix(const Search& search, search::Result& result, bool is_crash) {
  for (const Indices& cause : result.causes) {
    const std::vector<Candidate> candidates = candidates_for(search, result.fix, cause, is_crash);
    if (candidates.empty()) continue;
    const Candidate& best = *std::ranges::min_element(
        candidates, {}, [](const Candidate& one) { return std::pair(one.debug_allocator, one.other_stdout); });
    result.fix = best.fix;
    for (const Candidate& one : candidates) {
      const DeltaId& id = search.sides.deltas()[one.member].id;
      if (std::ranges::count(search.bisection.masking, id, &Masking::id) > 0) continue;
      if (one.debug_allocator) {
        search.bisection.masking.push_back({id, Masking::Sign::debug_allocator});
      } else if (one.other_stdout && !best.other_stdout) {
        search.bisection.masking.push_back({id, Masking::Sign::other_stdout});
      }
    }
  }
}

// The smaller values were found beside a cause alone, and the search's packages were mixed from two locks. Neither
// shows that the whole bad side passes once a user has edited it and installed again.
void confirm_fix(const Search& search, const Answer& answer, const SmallerFixes& smaller) {
  Bisection& bisection = search.bisection;
  SmallerFixes changed = smaller;
  std::erase_if(changed, [&](const auto& entry) { return !holds(bisection.fix, entry.first); });
  const bool has_packages = std::ranges::any_of(bisection.fix, &DeltaId::is_package);
  constexpr std::string_view as_searched = "this passed with the other packages held as in the search, but ";
  try {
    if (!tries_smaller(search, answer, changed) && has_packages &&
        passes_as_applied(search, answer, {}, "afresh") == false) {
      const LoggedTrial last = search.log.entries({Stage::Kind::fix}, "afresh").back();
      bisection.fix_caveat = fmt::format("{}not after a fresh install: {}", as_searched,
                                         last.failure ? last.failure->summary : last.outcome);
    }
  } catch (const Error& error) {
    if (error.fault() == Fault::interrupt) throw;
    bisection.fix_caveat = fmt::format("{}a fresh install was not possible: {}", as_searched, first_line(error.what()));
  }
  note_pin_lines(search);
}

}  // namespace reprobox

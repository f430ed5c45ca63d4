// Which fix to give, and the run that bears it out.
#include <re2/re2.h>

#include <algorithm>

#include "runner/diagnose/bisect/answer.hpp"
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
    const std::vector<LoggedTrial> runs = search.log.entries({}, mix_text(search::taken_back(search.problem, other)));
    const auto passed = [](const LoggedTrial& trial) { return trial.verdict == Verdict::pass; };
    if (runs.empty() || !std::ranges::all_of(runs, passed)) continue;
    const Candidate candidate{other, member, std::ranges::all_of(runs, &LoggedTrial::other_stdout),
                              is_crash && is_debug_allocator(search.sides.deltas()[member])};
    candidates.insert(member == *chosen ? candidates.begin() : candidates.end(), candidate);
  }
  return candidates;
}

Trial with_values(Trial trial, const Environment& values) {
  for (const auto& [id, value] : values) {
    if (!id.is_package()) trial.environment[id] = value;
  }
  return trial;
}

// Whether the bad side passes with these values, and with its packages resolved afresh where the fix has any.
std::optional<bool> passes_as_applied(const Search& search, const Answer& answer, const Environment& changed,
                                      const std::string& label) {
  Bisection& bisection = search.bisection;
  Environment values = changed;
  values.insert(bisection.fix_values.begin(), bisection.fix_values.end());
  Trial trial = with_values(answer.fixed, changed);
  if (const auto pins = search.sides.pins_as_fixed(values)) trial.pins = pins;
  if (changed.empty() && *trial.pins == *answer.fixed.pins) return true;
  const Stage stage{Stage::Kind::fix};
  const std::size_t runs = bisection.flaky ? std::max<std::size_t>(bisection.fix_runs.runs, 1) : 1;
  const std::optional<bool> passed = search.log.passes(stage, {label, [&] { return trial; }}, runs);
  if (passed != true) return passed;
  bisection.fix_values = values;
  bisection.fix_runs = search.log.tally(stage, label);
  return true;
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
void confirm_fix(const Search& search, const Answer& answer, const Environment& smaller) {
  Bisection& bisection = search.bisection;
  Environment changed = smaller;
  std::erase_if(changed, [&](const auto& entry) { return entry.first.is_package(); });  // PENDING
  std::erase_if(changed, [&](const auto& entry) { return !holds(bisection.fix, entry.first); });
  const bool has_packages = std::ranges::any_of(bisection.fix, &DeltaId::is_package);
  constexpr std::string_view as_searched = "this passed with the other packages held as in the search, but ";
  try {
    if (!changed.empty() && passes_as_applied(search, answer, changed, "") != false) return;
    if (!has_packages || passes_as_applied(search, answer, {}, "afresh") != false) return;
    const LoggedTrial last = search.log.entries({Stage::Kind::fix}, "afresh").back();
    bisection.fix_caveat = fmt::format("{}not after a fresh install: {}", as_searched,
                                       last.failure ? last.failure->summary : last.outcome);
  } catch (const Error& error) {
    if (error.fault() == Fault::interrupt) throw;
    bisection.fix_caveat = fmt::format("{}a fresh install was not possible: {}", as_searched, first_line(error.what()));
  }
}

}  // namespace reprobox

#include "runner/diagnose/bisect/confirmation.hpp"

#include <algorithm>
#include <map>

#include "runner/search/ordered.hpp"

namespace reprobox {
namespace {

constexpr std::size_t most_runs = 12;

// About half of these runs pass, and a pass may take far longer than a failure that comes at the start.
std::size_t runs_that_fit(const Record& record) {
  constexpr Seconds time{2};
  std::optional<Seconds> quickest_pass;
  for (const LoggedTrial& trial : record.bisect->log) {
    if (trial.stage == Stage() && trial.verdict == Verdict::pass)
      quickest_pass = std::min(trial.seconds, quickest_pass.value_or(trial.seconds));
  }
  const Seconds mean = (record.outcome->duration + quickest_pass.value_or(record.outcome->duration)) / 2;
  return std::min(most_runs, static_cast<std::size_t>(time / std::max(mean, Seconds(1e-3))));
}

struct Repeats {
  std::size_t passes = 0;  // of trials that had passed before
  bool contradict = false;
};

Repeats repeats_in_narrowing(const std::vector<LoggedTrial>& log) {
  std::map<std::pair<Stage, std::string>, Verdict> first_verdicts;
  Repeats repeats;
  for (const LoggedTrial& trial : log) {
    if (trial.stage == Stage() || trial.verdict == Verdict::unresolved || trial.cut_short) continue;
    const auto [first, is_first] = first_verdicts.try_emplace({trial.stage, trial.mix}, trial.verdict);
    repeats.contradict |= first->second != trial.verdict;
    if (!is_first && trial.verdict == Verdict::pass) ++repeats.passes;
  }
  return repeats;
}

// Each verdict on a slowdown rests on several runs already.
bool needs_none(const Record& record) { return record.manifest.expect.slower.has_value(); }

}  // namespace

void Confirmation::plan(const Record& record, const Deltas& members, search::Problem& problem) const {
  if (needs_none(record)) return;
  problem.confirm = is_in_doubt_ ? most_runs : runs_that_fit(record);
  const bool expects_repeats = problem.confirm < most_runs && std::ranges::any_of(members, changes_version);
  problem.controls_elsewhere = expects_repeats ? search::runs_of_last_good - 1 : 0;
}

void Confirmation::revise(const Record& record, search::Problem& problem) {
  if (needs_none(record) || record.bisect->flaky) return;
  const Repeats repeats = repeats_in_narrowing(record.bisect->log);
  is_in_doubt_ |= repeats.contradict;
  if (is_in_doubt_) problem.confirm = most_runs;
  problem.controls_elsewhere = is_in_doubt_ ? 0 : std::min(problem.controls_elsewhere, repeats.passes);
}

}  // namespace reprobox

#include "runner/search/extra_runs.hpp"

#include <algorithm>

namespace reprobox::search {
namespace {

// How many trials it took for this answer to stand. The log does not mark the extra runs, so it is replayed.
std::size_t trials_until_confirmed(const DeltaGraph& graph, const History& history, const Answer& answer) {
  const std::vector<Set> controls = controls_of(graph, history, answer);
  const bool flaky = history.flaky();
  History earlier({});
  const auto has_failed = [&](const Set& mix) { return earlier.of(mix).failures > 0; };
  const auto was_run = [&](const Set& mix) { return earlier.of(mix).runs() > 0; };
  for (const History::Entry& trial : history.trials()) {
    earlier.add(trial.tally->mix, trial.verdict, trial.hurried);
    if (!std::ranges::all_of(answer.causes, has_failed) || !std::ranges::all_of(controls, was_run)) continue;
    if (earlier.flaky() == flaky && confirm(graph, earlier, answer, 1).empty()) break;
  }
  return earlier.trials().size();
}

struct Quota {
  Set mix;
  std::size_t runs;
};

// Shares `runs` among the mixes. The first ones get the remainder.
void share_runs(std::size_t runs, const std::vector<Set>& mixes, std::vector<Quota>& quotas) {
  for (std::size_t place = 0; place < mixes.size(); ++place) {
    quotas.push_back({mixes[place], runs / mixes.size() + (place < runs % mixes.size() ? 1 : 0)});
  }
}

std::vector<Quota> quotas_of(const DeltaGraph& graph, const History& history, const Answer& answer, ExtraRuns wanted) {
  std::vector<Set> passing = controls_of(graph, history, answer);
  if (std::ranges::find(passing, answer.kept) == passing.end()) passing.push_back(answer.kept);
  // A control that is only ever unresolved may be unable to fail, so its runs would show nothing.
  std::erase_if(passing, [&](const Set& mix) { return history.of(mix).passes == 0; });
  const std::size_t of_causes = history.flaky() ? 0 : wanted.count / 2;
  const std::size_t of_controls = wanted.count - of_causes;
  const std::size_t elsewhere = history.flaky() ? 0 : std::min(wanted.controls_elsewhere, of_controls);
  std::vector<Quota> quotas;
  share_runs(of_controls - elsewhere, passing, quotas);
  share_runs(of_causes, answer.causes, quotas);
  return quotas;
}

}  // namespace

Round extra_runs(const DeltaGraph& graph, const History& history, const Answer& answer, ExtraRuns wanted,
                 std::size_t width) {
  if (wanted.count == 0) return {};
  std::vector<Quota> quotas = quotas_of(graph, history, answer, wanted);
  const std::size_t trials = history.trials().size();
  for (std::size_t trial = trials_until_confirmed(graph, history, answer); trial < trials; ++trial) {
    const auto quota = std::ranges::find(quotas, history.trials()[trial].tally->mix, &Quota::mix);
    if (quota != quotas.end() && quota->runs > 0) --quota->runs;
  }
  std::size_t left = 0;
  for (const Quota& quota : quotas) left += quota.runs;

  // In random order, so that a script which fails every other run cannot keep step with them.
  Round round{.rounds_left = static_cast<double>(left) / static_cast<double>(width)};
  for (; left > 0 && round.trials.size() < width; --left) {
    auto quota = quotas.begin();
    for (std::size_t run = draw(trials + round.trials.size(), left); run >= quota->runs; ++quota) run -= quota->runs;
    --quota->runs;
    round.trials.push_back({quota->mix, true});
  }
  return round;
}

}  // namespace reprobox::search

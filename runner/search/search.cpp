#include "runner/search/search.hpp"

#include "runner/search/by_rate.hpp"
#include "runner/search/flakiness.hpp"
#include "runner/search/stages.hpp"

namespace reprobox::search {
namespace {

// Runs rounds, and shows the stages the trials that can be trusted. That is all of them, unless hurried failures have
// proved misleading. Then those are left out, and no further trial is hurried.
class Rounds {
 public:
  Rounds(const Problem& problem, const Oracle& oracle) : problem_(problem), oracle_(oracle), history_(problem.known) {
    choose_trusted();
  }

  const History& trusted() const { return without_hurried_ ? *without_hurried_ : history_; }

  // False if the oracle stopped the search.
  bool run(Round round) {
    for (Round::Trial& trial : round.trials) trial.confirms |= without_hurried_.has_value();
    const bool going = run_round(round, problem_, oracle_, history_);
    choose_trusted();
    return going;
  }

 private:
  void choose_trusted() {
    without_hurried_.reset();
    if (!hurried_failures_mislead(history_)) return;
    History& rest = without_hurried_.emplace(std::vector<Observation>());
    for (const History::Entry& trial : history_.trials()) {
      if (!trial.hurried || trial.verdict != Verdict::fail) rest.add(trial.tally->mix, trial.verdict, trial.hurried);
    }
  }

  const Problem& problem_;
  const Oracle& oracle_;
  History history_;
  std::optional<History> without_hurried_;
};

}  // namespace

Result find_causes(const Problem& problem, const Oracle& oracle) {
  if (problem.by_rate) return find_causes_by_rate(problem, oracle);
  const DeltaGraph graph(problem);
  const DeltaGraph reversed = graph.reversed();
  Rounds rounds(problem, oracle);
  const auto next_step = [&] { return Stages(problem, graph, reversed, rounds.trusted()).toward_causes(); };
  auto next = next_step();
  for (bool going = true; going && std::holds_alternative<Round>(next); next = next_step()) {
    going = rounds.run(std::get<Round>(next));
  }
  const Round* unrun = std::get_if<Round>(&next);
  Result result = unrun == nullptr ? std::get<Result>(next)
                                   : Result{.reason = "the search was stopped before it had an answer",
                                            .stopped = true,
                                            .suspects = unrun->suspects};
  result.flaky = rounds.trusted().flaky();
  return result;
}

Shrunk shrink_failure(const Problem& problem, const Oracle& oracle) {
  const DeltaGraph graph(problem);
  const DeltaGraph reversed = graph.reversed();
  Rounds rounds(problem, oracle);
  for (bool going = true;;) {
    const auto [round, shrunk] = Stages(problem, graph, reversed, rounds.trusted()).toward_one_failure();
    if (!going || round.empty()) return shrunk;
    going = rounds.run(round);
  }
}

}  // namespace reprobox::search

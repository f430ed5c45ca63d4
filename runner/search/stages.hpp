// Decides, from the history alone, what to run next or what the answer is.
#pragma once

#include <variant>

#include "runner/search/confirm.hpp"
#include "runner/search/extra_runs.hpp"

namespace reprobox::search {

// The stages are: see the bad side fail, see the good side pass, shrink each failing mix to a cause, run the largest
// mixes without a cause, choose the fix, and confirm. Before every round they are checked from the top, and the first
// that is not done chooses the trials. So a trial that contradicts an earlier stage reopens it.
class Stages {
 public:
  Stages(const Problem& problem, const DeltaGraph& graph, const DeltaGraph& reversed, const History& history);

  std::variant<Round, Result> toward_causes() const;

  // Empty when there is nothing more to try. `Shrunk` is what is known so far.
  std::pair<Round, Shrunk> toward_one_failure() const;

 private:
  Round reproduce() const;
  Round shrink_to_needs(const Set& passing) const;
  Round shrink_to_cause(const Set& kept, const Set& failing) const;
  std::variant<Round, Result> explain(const Set& kept) const;
  Round complete(Answer& answer) const;
  void add_suspects(const Answer& answer, Indices& suspects) const;

  const Tally* least_passing() const;

  const History& history_;
  const DeltaGraph& graph_;
  const DeltaGraph& reversed_;
  std::size_t width_;
  std::size_t tries_;
  ExtraRuns extra_runs_;
};

}  // namespace reprobox::search

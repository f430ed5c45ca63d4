// What follows once a cause is known: the items of a list that matter, the first bad release, and the mechanism.
#pragma once

#include "runner/diagnose/bisect/notebook.hpp"
#include "runner/diagnose/bisect/space.hpp"

namespace reprobox {

// A finished search over the deltas. `bisection.causes` is in step with `result.causes`.
struct Solved {
  Space& space;
  Notebook& notebook;
  const search::Problem& problem;
  const search::Result& result;
  Bisection& bisection;

  // The good side with `deltas`, and with whatever the script needs.
  search::Mix mix_of(search::Indices deltas) const {
    deltas.insert(deltas.end(), result.kept.begin(), result.kept.end());
    return search::applied(problem, deltas);
  }
};

// The trial of each cause alone, without the items that were ruled out, and that of the side that it is applied to.
struct CauseTrials {
  std::function<Trial(std::size_t cause)> alone;
  std::function<Trial()> good;
};

// Sets `narrowed` in the causes and, if a run bears it out, a fix that changes only those items.
CauseTrials narrow_lists(const Solved& solved);

// For a search in which no mix passed. A list may hold both an item that the script needs and one that breaks it, so
// this searches again with each item as a delta. If that finds causes, they replace the answer.
std::optional<CauseTrials> search_needed_lists(const Solved& solved);

// Sets `last_good` and `first_bad` for each package whose version is part of a cause. `request` is the bad side's.
void find_first_bad_releases(const Solved& solved, images::Builder& builder, const images::Request& request);

// Traces each cause to see whether it crashes in the same place as `own`, and compares the first with the good side.
// Unless `always`, the comparison is skipped for variables that hold a mere number: it costs two trials, and such a
// value names no file or library.
void explain_causes(const Solved& solved, const CauseTrials& trials, const sandbox::Outcome& own, bool always);

}  // namespace reprobox

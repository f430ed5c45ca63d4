// The steps from a search over the deltas to the answer that a user sees.
#pragma once

#include <optional>
#include <vector>

#include "runner/diagnose/bisect/sides.hpp"
#include "runner/diagnose/refine/narrowing.hpp"

namespace reprobox {

// What each step works with.
struct Search {
  Sides& sides;
  TrialLog& log;
  const search::Problem& problem;
  Bisection& bisection;
};

struct Answer {
  std::vector<Cause> causes;
  Trial good;   // what the causes are applied to: the good side, with whatever the script needs
  Trial fixed;  // the bad side with the fix
  std::string fixed_mix;
};

// The good side with `deltas`, and with what the script needs.
search::Mix mix_with(const Search& search, const search::Result& result, search::Indices deltas);
// A set of deltas that failed alone in `stage`.
Cause cause_of(const Search& search, const search::Result& result, const search::Indices& deltas,
               const Stage& stage = {});

// Where a cause has several members, taking back any of them is a fix. This picks one that gives the good side's output
// and is no debug allocator, and notes the ones that may only hide the fault. It runs no trial.
void choose_fix(const Search& search, search::Result& result, bool is_crash);

// The answer of a search that found one. Files that are most of a folder which the good side lacks become that folder.
Answer answer_of(const Search& search, const search::Result& result);

// For a search in which no mix passed. A list may hold both an item that the script needs and one that breaks it, so
// this searches again with each item as a delta. If that finds causes, they replace the first search's result.
std::optional<Answer> search_needed_lists(const Search& search);

// Notes which tests each cause makes fail, and adds a cause for each test that none of them does.
void explain_each_test(const Search& search, const search::Result& result, const Failure& failure,
                       Narrowing& narrowing);

// Takes the causes back, and searches whatever else then fails.
void search_further(const Search& search, const search::Result& result, Narrowing& narrowing);

// Runs the fix as the user would apply it, with the `smaller` values if they pass, and notes the values that did.
void confirm_fix(const Search& search, const Answer& answer, const std::map<DeltaId, SmallerFix>& smaller);

// Adds to the mechanism where a package of the first cause does its harm by overwriting another's files.
void note_shared_files(const Search& search, const Answer& answer, images::Builder& builder);

// Where the first cause is the workdir, what matters about its path is the mechanism. Otherwise, the mechanism is made
// to name files by the paths that the `bad` side has for them.
void note_paths(const Search& search, const Answer& answer, const Trial& bad);

// Traces each cause, and compares the first with the good side for the mechanism. False if a cause turns out to give
// another crash than the bad side. The comparison costs two trials, so unless `always` it is left out where it has
// nothing to add, as for a variable that holds a mere number.
bool trace_causes(const Search& search, const Answer& answer, const Failure& failure, bool always);

}  // namespace reprobox

// Finds the deltas that flip a verdict. Pure: it sees indices, priors and a callback, and starts nothing.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace reprobox::search {

// The deltas applied to the good side. None is the good side itself and all is the bad side.
using Mix = std::vector<bool>;
using Indices = std::vector<std::size_t>;

enum class Verdict { pass, fail, unresolved };

struct Observation {
  Mix mix;
  Verdict verdict;
  bool hurried = false;  // its probe did not have `confirms`
};

struct Problem {
  // One weight above zero for each delta. Weights change the order of trials, never the answer.
  std::vector<double> priors;
  // Empty, or for each delta those that must be applied whenever it is. No cycles. Every probe respects them.
  std::vector<Indices> needs;
  // Trials that were already run, oldest first: the ends, or all of a search that was stopped. None is wasted.
  std::vector<Observation> known;
  // How many probes a round may hold.
  std::size_t width = 1;
  // How many runs of the bad side may go by without the failure. 100 miss a 3% failure once in 20 searches.
  std::size_t tries = 100;
  // How many more runs an answer must agree with once it stands. It may change when a search is resumed.
  std::size_t confirm = 0;
  // How many of those, among the ones that must pass, the caller sees to itself.
  std::size_t controls_elsewhere = 0;
  // Both sides fail at times, and a cause is what makes the failure more frequent. `confirm` then has no effect.
  bool by_rate = false;
};

struct Probe {
  Mix mix;
  // The answer rests on this trial (an end, a cause or a fix), so a hang gets the full timeout.
  bool confirms = false;
};

struct Progress {
  std::size_t suspects = 0;
  double rounds_left = 0;  // an estimate
};

// Runs one round and gives the verdicts in order. Giving fewer than were asked for stops the search.
using Oracle = std::function<std::vector<Verdict>(std::span<const Probe>, const Progress&)>;

enum class Status { found, not_reproduced, baseline_fails, no_difference, inconclusive };

// How often one mix failed, unresolved runs left out, and the 95% Wilson interval of that share.
struct Rate {
  std::size_t failures = 0;
  std::size_t runs = 0;
  double low = 0;
  double high = 1;
};

Rate rate_of(std::size_t failures, std::size_t runs);

struct Rates {
  Rate good;
  Rate bad;
  std::vector<Rate> causes;  // each alone, in the order of `Result::causes`
  Rate fixed;                // of no runs if there is no fix
};

struct Result {
  Status status = Status::inconclusive;
  std::string reason;  // for any other status than `found`: a clause for the user
  bool stopped = false;
  bool flaky = false;
  // Where the good side itself is unresolved: the deltas that it needs in order to pass. They are part of every
  // cause's trial, and of no cause.
  Indices kept;
  // Each was run alone, with what it needs. A delta that another member needs is not listed.
  std::vector<Indices> causes;
  // Was run: the bad side without these, and without the deltas that need them.
  Indices fix;
  // For `inconclusive`: the deltas that are not ruled out, likeliest first.
  Indices suspects;
  // Set by a search by rate, whatever its status.
  std::optional<Rates> rates;
};

Result find_causes(const Problem& problem, const Oracle& oracle);

struct Shrunk {
  Indices deltas;  // failed as a mix; those that others need are listed too
  bool minimal = false;
  // Of a minimal mix, the members that stay only because the mix is unresolved without them.
  Indices entangled;
};

// One minimal failing mix, which may be empty. It looks for no other cause and no fix. If it is stopped or never
// sees the failure, it gives the smallest mix that failed, else all deltas.
Shrunk shrink_failure(const Problem& problem, const Oracle& oracle);

// As `shrink_failure`, for the parts of one delta in their natural order: a file's lines, hunks, packages. All parts
// together are taken to fail and none to pass, so `known` need not say so. Where many mixes are unresolved, it also
// drops neighbouring parts together. To set a budget, let the oracle stop it.
Shrunk find_subset(const Problem& problem, const Oracle& oracle);

// The mix that stands for `deltas` applied to the good side, and the one for `deltas` taken back on the bad side.
Mix applied(const Problem& problem, const Indices& deltas);
Mix taken_back(const Problem& problem, const Indices& deltas);

}  // namespace reprobox::search

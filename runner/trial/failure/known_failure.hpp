// The failure that a search is after, and whether another trial shows it too.
#pragma once

#include <cstddef>
#include <set>
#include <utility>

#include "runner/model/failure.hpp"
#include "runner/trial/failure/evidence.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox {

enum class Likeness {
  same,
  other,
  // The difference may be one that the failing side shows from run to run. Run that side now, give learn_failing()
  // the outcome, and compare again; a few runs end the doubt. If no run can be had, take this for `other`.
  needs_run,
};

struct Comparison {
  Likeness likeness = Likeness::other;
  Strings tests;  // those of the failing side's tests that fail here with the same error; one is enough for `same`
};

// Whether a trial ran the same text of the user's own code as the failing side. If not, lines may have moved.
enum class Sources { same, edited };

// Teach and compare untraced runs only. docs/failures.md gives the rules.
class KnownFailure {
 public:
  KnownFailure() = default;
  explicit KnownFailure(FailureEvidence evidence) : evidence_(std::move(evidence)) {}
  const FailureEvidence& evidence() const { return evidence_; }

  // Whether a failing run has been learnt. Until then every comparison says `needs_run`.
  bool is_known() const { return evidence_.failing_runs > 0; }

  // A run of the failing side that failed. The first says what the failure is, and later ones what varies in it.
  // Returns false for a run that failed in another way, which changes nothing but the count of runs.
  bool learn_failing(const sandbox::Outcome& outcome, Phase phase = Phase::script);

  // Any trial that passed, of the good side or of a mix, before or after the first failing run: what it printed is
  // harmless. Returns true if that changed what counts as the failure. Trials that were `other` are then worth
  // comparing again, since they may have lacked only a harmless line.
  bool learn_passing(const sandbox::Outcome& outcome);

  // For an outcome that did not pass. Not const, because it remembers what it has asked a run for.
  Comparison compare(const sandbox::Outcome& outcome, Phase phase = Phase::script, Sources sources = Sources::same);

  // The tests that failed in every run of the failing side.
  Strings tests() const;

  // As read_failure(), but errors that passing runs print too are passed over.
  Failure describe(const sandbox::Outcome& outcome, Phase phase = Phase::script) const;

 private:
  FailureEvidence evidence_;
  std::set<std::size_t> read_outputs_;  // hashes of passing outputs that have nothing more to teach
};

}  // namespace reprobox

// Whether a run shows the failure that the evidence describes.
#pragma once

#include <vector>

#include "runner/trial/failure/known_failure.hpp"
#include "runner/trial/failure/symptoms.hpp"

namespace reprobox::failures {

using Clues = std::vector<const Clue*>;

// Every failing run printed it, and no passing run.
inline bool is_evidence(const Clue& clue) { return clue.steady && !clue.harmless; }

// The lines that are the error itself, in their order. A silent failure has none.
Clues key_lines(const FailureEvidence& evidence);

// Whether `seen` is what `known` describes, in the same place.
bool is_instance(const Clue& known, const Clue& seen, Sources sources);

struct LineComparison {
  bool same = false;
  Clues missing;  // evidence that the run lacks
  Clues novel;    // lines of the run that neither side is known to print
};

LineComparison compare_lines(const FailureEvidence& evidence, const Symptoms& run, Sources sources);

}  // namespace reprobox::failures

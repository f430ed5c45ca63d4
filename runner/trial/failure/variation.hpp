// Learning what varies, from another run of the failing side.
#pragma once

#include "runner/trial/failure/symptoms.hpp"

namespace reprobox::failures {

// Evidence that `run` prints with a difference gets wildcards there, and evidence that it lacks stops being steady.
// Returns false and changes nothing if the error itself would be lost, since the run then failed in another way.
bool learn_variation(FailureEvidence& evidence, const Symptoms& run);

}  // namespace reprobox::failures

// In what two trials are alike.
#pragma once

#include "runner/model/trial.hpp"
#include "runner/trial/failure/evidence.hpp"

namespace reprobox {

// Whether they run the same thing.
bool same_side(const Trial& one, const Trial& other);

// Whether the line that the failure names may lie elsewhere in one trial than in the other, because they differ in the
// code that holds it.
bool place_may_move(const FailureEvidence& failure, const Trial& one, const Trial& other);

// Output often quotes the working folder. This makes that of `trial` name the one that the failing side's does.
void rename_workdir(const FailureEvidence& failure, const Trial& failing_side, const Trial& trial,
                    sandbox::Outcome& outcome);

}  // namespace reprobox

// A failure in words for people.
#pragma once

#include "runner/trial/failure/evidence.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox::failures {

// What passing runs print too is shown only if nothing else looks like an error.
Failure description_of(const sandbox::Outcome& outcome, Phase phase, const PassingOutput& passing);

}  // namespace reprobox::failures

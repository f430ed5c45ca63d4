// How a cause leads to the failure, as far as files and libraries show it.
#pragma once

#include "sandbox/base/text.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox::evidence {

// Compares two runs under Watch::activity: the good side, and the good side plus the cause. At most three sentences,
// the best first, in lower case and without a full stop; none when no difference stands out or a run has no activity.
// They hold a stranger's text.
Strings explain(const sandbox::Outcome& good, const sandbox::Outcome& bad);

}  // namespace reprobox::evidence

// Checks, on the way to an answer, for a failure that shows in some runs only.
#pragma once

#include "runner/search/confirm.hpp"

namespace reprobox::search {

// A mix that holds one of the `failing` mixes has passed. Either the failure is flaky, or some delta masks it. Both
// mixes are run again to tell which.
Round test_contradiction(const History& history, const std::vector<Set>& failing);

// Runs what the cause `later` shares with each earlier cause. That shared part may be the whole cause, and have passed
// by luck. If they share only the good side, it may be the good side that fails at times.
Round try_overlaps(const History& history, const Answer& answer, const Set& later, std::size_t width);

// A hurried trial has a short timeout, so a mix that is only slow looks like a hang. This is true once some mix has
// failed in every hurried trial and never in a full one, too often for a flaky failure to do so.
bool hurried_failures_mislead(const History& history);

// Whether a flaky failure has stayed away so long that waiting for it is no use. `patience` is a number of trials.
bool failure_is_gone(const History& history, std::size_t patience);

}  // namespace reprobox::search

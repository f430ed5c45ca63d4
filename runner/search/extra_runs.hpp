// The runs that `Problem::confirm` adds to an answer that already stands.
//
// While no mix has given two verdicts, half of the runs go to the causes, which must fail every time, and half to the
// controls and the good side, which must not. A script that fails at the rate p whatever the mix gets through 2k such
// runs with the chance (p (1 - p))^k, which is at most 4^-k. A failure that is known to be flaky may pass any run of
// its cause, so there all N runs go to the mixes that must not fail, and the chance is (1 - p)^N.
#pragma once

#include "runner/search/confirm.hpp"

namespace reprobox::search {

struct ExtraRuns {
  std::size_t count = 0;
  std::size_t controls_elsewhere = 0;  // see Problem; a flaky failure is spared none
};

// Those of the runs that are still to come. `confirm` must have nothing left to run for this answer.
Round extra_runs(const DeltaGraph& graph, const History& history, const Answer& answer, ExtraRuns wanted,
                 std::size_t width);

}  // namespace reprobox::search

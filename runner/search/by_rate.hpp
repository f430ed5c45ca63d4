// Finds what makes the bad side fail more often, where both sides fail at times.
//
// It first shows that the bad side does fail more often, which also estimates both rates. Then it shrinks the bad side
// as the ordinary search does, except that one verdict takes many runs: a mix "fails" if it fails at the high rate.
// That only proposes a cause. The cause stands if, in fresh runs, it fails more often than the good side and than
// itself without any one member. It is then taken back, and the rest is searched again for as long as that fails more
// often than the good side. What is left is the fix, which must fail less often than the bad side in fresh runs.
#pragma once

#include "runner/search/search.hpp"

namespace reprobox::search {

Result find_causes_by_rate(const Problem& problem, const Oracle& oracle);

}  // namespace reprobox::search

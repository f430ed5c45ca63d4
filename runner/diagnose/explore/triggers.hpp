// Looks for the changes under which a flaky failure shows in every run.
//
// A candidate is dropped at its first run that does not fail, so most cost a run or two. One that lasts takes turns
// with the unchanged side until Fisher's exact test tells the two apart. Seeds are tried all at once, value after
// value, since a seed only picks one of the runs that chance would give; the value that fails is then cut down to the
// seeds that matter.
#pragma once

#include "runner/diagnose/explore/explorer.hpp"

namespace reprobox::explore {

// `catalogue` holds only the topics that are wanted. What is found goes to the explorer at once.
void seek_triggers(Explorer& explorer, Prober& prober, const Origin& origin, const Catalogue& catalogue);

}  // namespace reprobox::explore

// A log says what happened to packages, one step after another. This leaves how they ended up.
#pragma once

#include "runner/intake/import/reading.hpp"

namespace reprobox::pasted {

// The log lines of one file with one label become one list. For each package it keeps the last install and, as an
// `earlier` fact, the first version that was replaced. Where the report says that the change made it work, as a
// downgrade does, those two trade places.
void settle_installs(std::vector<Entry>& entries);

}  // namespace reprobox::pasted

// The shell's variables as a manifest's `env`.
#pragma once

#include "runner/intake/capture/draft.hpp"
#include "runner/intake/capture/relocation.hpp"

namespace reprobox::capture {

// Leaves out the sandbox's defaults and what only describes a login session, and names the latter in the draft.
void take_variables(const Observation& seen, const Inventory& inventory, const Relocation& move, Draft& draft);

}  // namespace reprobox::capture

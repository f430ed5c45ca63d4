// The shell's variables as a manifest's `env`.
#pragma once

#include "runner/intake/capture/draft.hpp"
#include "runner/intake/capture/relocation.hpp"
#include "runner/secrets/redactor.hpp"

namespace reprobox::capture {

// The variables that are neither known to be harmless, nor secret, nor left out in any case.
Strings unknown_variables(const Invocation& invocation, const Redactor& redactor);

// Leaves out the sandbox's defaults, what only describes a login session, and each unknown variable that the outcome
// was not shown to need. Names the last two kinds in the draft, and teaches the redactor every value.
void take_variables(const Observation& seen, const Inventory& inventory, const Relocation& move, Redactor& redactor,
                    Draft& draft);

}  // namespace reprobox::capture

// The two sides of `reprobox bisect -- COMMAND`: a shell's variables, and a clean set.
#pragma once

#include "runner/model/manifest.hpp"

namespace reprobox {

// Both sides keep the user's own interpreter, since another one would lack their packages. The rest of PATH is a delta.
// A command that cannot be found is an input fault.
Manifest manifest_of_shell(Strings command, const Variables& shell);

Variables variables_of_this_process();

}  // namespace reprobox

// What a command probably used, for hosts that refuse ptrace.
#pragma once

#include "runner/intake/capture/observe.hpp"

namespace reprobox::capture {

// Programs and libraries come from the files that LD_DEBUG=libs left in `loader_logs`. Other files are those that
// the command line names, and those in the working folder that such a file names in turn.
sandbox::Activity guess_activity(const Invocation& invocation, const fs::path& loader_logs);

}  // namespace reprobox::capture

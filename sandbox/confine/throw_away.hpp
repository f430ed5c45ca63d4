// Moves this process into a view of this machine where writes to files vanish. Processes, devices and the network stay
// the host's. It guards against a command's accidents, not against a command that means to get out.
#pragma once

#include <vector>

#include "sandbox/base/files.hpp"
#include "sandbox/spec/missing.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

// Writes go to `disk`, an empty folder, or to memory if it is "". The caller has one thread.
void enter_throw_away_root(const Spec& spec, const fs::path& disk, std::vector<Missing>& missing);

}  // namespace reprobox::sandbox

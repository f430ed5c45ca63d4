// Makes the kernel hand every program of one architecture to QEMU, in this user namespace alone.
#pragma once

#include "sandbox/emulate/emulation.hpp"
#include "sandbox/spec/missing.hpp"

namespace reprobox::sandbox {

// For an init whose Root is not yet entered: the current folder holds its proc and dev.
void start_emulation(const Emulation& emulation, const Spec& spec, std::vector<Missing>& missing);

}  // namespace reprobox::sandbox

// Makes the kernel hand every program of one architecture to QEMU, in this user namespace alone.
#pragma once

#include "sandbox/emulate/emulation.hpp"
#include "sandbox/spec/missing.hpp"

namespace reprobox::sandbox {

// For an init whose Root is not yet entered: the current folder holds its proc and dev.
void start_emulation(const Emulation& emulation, const Spec& spec, std::vector<Missing>& missing);

// Once the root is entered. QEMU drops a program's changes to its limits on stack, data and address space, so the
// shells, where `ulimit` makes them, stay on the real CPU. Where they cannot, this adds to `missing`.
void let_shells_set_limits(const Emulation& emulation, const Spec& spec, std::vector<Missing>& missing);

}  // namespace reprobox::sandbox

// This machine's CPU and settings as a manifest says them, and what no manifest can say.
#pragma once

#include "runner/intake/capture/draft.hpp"
#include "runner/intake/capture/inventory.hpp"
#include "runner/model/host_facts.hpp"

namespace reprobox::capture {

// The QEMU model for a CPU whose age may matter: one without AVX2, or without AVX-512 after an illegal instruction.
// Empty otherwise, since emulation is slow and gives no backtrace.
std::string cpu_model(const HostFacts& host, bool illegal_instruction);

// Limits, `system`, `syscalls` and `cpu`, where they are not the sandbox's defaults.
void take_settings(const Observation& seen, Draft& draft);

// Recreates what the command used of this machine's generated files: locales, the loader's cache and the account.
void take_generated_files(const Observation& seen, const Inventory& inventory, Strings& apt_specs, Draft& draft);

// The GPU, other devices, the network, a display and the kernel.
void name_what_stays_behind(const Observation& seen, Draft& draft);

}  // namespace reprobox::capture

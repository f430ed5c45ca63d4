// Facts about this machine.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sandbox/base/files.hpp"

namespace reprobox::sandbox {

// For a file of /proc/sys. False if this kernel has no such setting.
bool setting_is(const fs::path& file, std::string_view value);

bool kernel_at_least(unsigned major, unsigned minor);

// Whether the kernel takes this user for the owner of its own files, whatever a namespace calls the user.
bool is_real_root();

// Whether this process has root's rights over the host itself, and not only over a namespace.
bool is_privileged();

// The kernel exempts root from RLIMIT_NPROC. Whether the sandbox's kernel.pid_max can keep this limit instead.
bool pid_max_can_limit(std::uint64_t processes);

// The name of the file system under `path` if overlayfs cannot write to it reliably, else nothing.
std::string unfit_file_system(const fs::path& path);

}  // namespace reprobox::sandbox

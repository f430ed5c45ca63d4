// Facts about this machine.
#pragma once

#include <string>
#include <string_view>

#include "sandbox/base/files.hpp"

namespace reprobox::sandbox {

// For a file of /proc/sys. False if this kernel has no such setting.
bool setting_is(const fs::path& file, std::string_view value);

bool kernel_at_least(unsigned major, unsigned minor);

// Whether the kernel takes this user for the owner of its own files, whatever a namespace calls the user.
bool is_real_root();

// Whether each pid namespace has its own kernel.pid_max. Where it has not, root would set the host's.
bool has_private_pid_max();

// The name of the file system under `path` if overlayfs cannot write to it reliably, else nothing.
std::string unfit_file_system(const fs::path& path);

}  // namespace reprobox::sandbox

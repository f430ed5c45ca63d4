// A guest's first files: init.sh, busybox and the modules that it needs to reach its disks.
#pragma once

#include "sandbox/base/files.hpp"

namespace reprobox::images {

// `kernel` is a folder of boot files.
void write_initramfs(const fs::path& kernel, const fs::path& file);

}  // namespace reprobox::images

// Waits until what was written is on the disk, so that it survives a power cut.
#pragma once

#include "sandbox/base/files.hpp"

namespace reprobox::images {

// A folder with all that is beneath it.
void sync_tree(const fs::path& folder);

}  // namespace reprobox::images

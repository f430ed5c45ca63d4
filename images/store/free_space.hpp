// Tells a full disk from a fault of the packages.
#pragma once

#include <string>

#include "sandbox/base/files.hpp"

namespace reprobox::images {

// Throws if a failure with this output, or with so little room left in `folder`, is the disk's fault.
void expect_free_space(const std::string& errors, const fs::path& folder);

}  // namespace reprobox::images

// Takes what a guest boots from out of a kernel's packages.
#pragma once

#include <vector>

#include "images/kernels/request.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::images {

// The names in such a folder. Modules are numbered in the order in which they can be loaded.
constexpr const char* kernel_image_name = "vmlinuz";
constexpr const char* busybox_name = "busybox";
constexpr const char* modules_name = "modules";

// Fills an empty folder. Nothing in the packages is run. A kernel that does not suit the request is an environment
// fault.
void extract_boot_files(const std::vector<fs::path>& debs, const KernelRequest& request, const fs::path& folder);

}  // namespace reprobox::images

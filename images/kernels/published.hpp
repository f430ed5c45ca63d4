// Finds kernels in Debian's package lists.
#pragma once

#include "images/apt/apt_client.hpp"
#include "images/kernels/request.hpp"

namespace reprobox::images {

class PublishedKernels {
 public:
  PublishedKernels(Context& context, OfficialImage official) : context_(context), official_(std::move(official)) {}

  // The packages that hold the kernel and its modules. One that does not exist is an environment fault that lists
  // those that do.
  Packages find(const KernelRequest& request);
  // Every kernel of that flavour in the releases from one to the other.
  Packages of_flavour(const std::string& flavour, const std::string& arch, const DebianRelease& one,
                      const DebianRelease& other);
  // The shell and tools of every guest. They come from one release, so that they are no difference between kernels.
  Package busybox(const std::string& arch);

 private:
  Packages find_in_release(const KernelRequest& request, const DebianRelease& release);
  Packages find_by_name(const KernelRequest& request);

  Context& context_;
  OfficialImage official_;
};

// The package among those of a kernel that gives it its name.
const Package& image_package(const Packages& kernel);

}  // namespace reprobox::images

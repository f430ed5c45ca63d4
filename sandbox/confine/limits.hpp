// Resource limits of one process, which its children inherit.
#pragma once

#include <sys/resource.h>

#include <vector>

#include "sandbox/spec/missing.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

class ResourceLimits {
 public:
  // Adds to `missing` each limit that is above what the host allows.
  ResourceLimits(const Spec& spec, std::vector<Missing>& missing);

  // Allocates nothing.
  void apply() const;

 private:
  std::vector<std::pair<int, rlimit>> limits_;
};

}  // namespace reprobox::sandbox

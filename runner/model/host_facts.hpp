// What a sandbox shares with the machine it runs on, and so cannot pin.
#pragma once

#include <string>

#include "sandbox/base/text.hpp"

namespace reprobox {

struct HostFacts {
  std::string kernel;
  std::string arch;
  std::string cpu;
  std::string cpu_flags;
  unsigned cpus = 0;

  bool operator==(const HostFacts&) const = default;
};

// "kernel 6.8.0, not 5.15.0", and so on: how `host` differs from `other`.
Strings host_differences(const HostFacts& host, const HostFacts& other);

}  // namespace reprobox

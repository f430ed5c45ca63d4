// Shares this process's CPUs out among the commands that have a limit on them.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <vector>

#include "sandbox/base/text.hpp"
#include "sandbox/spec/missing.hpp"

namespace reprobox::sandbox {

class CpuPool {
 public:
  CpuPool();

  class Lease {
   public:
    // Waits, in turn, until `count` CPUs are free. Asking for more than there are takes all, and adds to `missing`.
    Lease(CpuPool& pool, std::uint64_t count, std::vector<Missing>& missing);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    const std::vector<int>& cpus() const { return cpus_; }

   private:
    CpuPool& pool_;
    std::vector<int> cpus_;
  };

 private:
  std::mutex turn_;  // held by the first in line, so that small leases cannot starve a large one
  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<int> free_;
  std::size_t size_ = 0;
};

}  // namespace reprobox::sandbox

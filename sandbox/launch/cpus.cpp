#include "sandbox/launch/cpus.hpp"

#include <sched.h>

#include <algorithm>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/affinity.hpp"

namespace reprobox::sandbox {

CpuPool::CpuPool() : free_(allowed_cpus()), size_(free_.size()) {
  // Several reprobox processes should not all begin with CPU 0.
  std::rotate(free_.begin(), std::find(free_.begin(), free_.end(), ::sched_getcpu()), free_.end());
}

CpuPool::Lease::Lease(CpuPool& pool, std::uint64_t count, std::vector<Missing>& missing) : pool_(pool) {
  if (count > pool.size_) {
    missing.emplace_back(
        fmt::format("The script gets {}, all that this host has, instead of {}.", counted(pool.size_, "CPU"), count),
        Setting::cpus);
  }
  const auto taken = static_cast<std::ptrdiff_t>(std::clamp<std::uint64_t>(count, 1, pool.size_));
  const std::lock_guard turn(pool.turn_);
  std::unique_lock lock(pool.mutex_);
  pool.freed_.wait(lock, [&] { return std::ssize(pool.free_) >= taken; });
  cpus_.assign(pool.free_.begin(), pool.free_.begin() + taken);
  pool.free_.erase(pool.free_.begin(), pool.free_.begin() + taken);
}

CpuPool::Lease::~Lease() {
  const std::lock_guard lock(pool_.mutex_);
  pool_.free_.insert(pool_.free_.end(), cpus_.begin(), cpus_.end());
  pool_.freed_.notify_one();
}

}  // namespace reprobox::sandbox

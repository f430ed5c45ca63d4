#include "sandbox/confine/affinity.hpp"

#include <sched.h>

#include <array>

#include "sandbox/base/error.hpp"

namespace reprobox::sandbox {
namespace {

// The kernel refuses a mask with fewer bits than it could have CPUs, and one cpu_set_t has only 1,024.
constexpr int most_cpus = 8192;
using CpuMask = std::array<cpu_set_t, most_cpus / CPU_SETSIZE>;

}  // namespace

std::vector<int> allowed_cpus() {
  CpuMask mask{};
  check(::sched_getaffinity(0, sizeof mask, mask.data()), "list the CPUs");
  std::vector<int> cpus;
  for (int cpu = 0; cpu < most_cpus; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

void keep_to_cpus(const std::vector<int>& cpus) {
  CpuMask mask{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  check(::sched_setaffinity(0, sizeof mask, mask.data()), "choose CPUs");
}

}  // namespace reprobox::sandbox

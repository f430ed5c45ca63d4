#include "runner/formats/record/host_facts.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <fstream>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/affinity.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox {
namespace {

std::string flags_only_in(const HostFacts& host, const HostFacts& other) {
  const Strings theirs = split(other.cpu_flags);
  Strings flags = split(host.cpu_flags);
  std::erase_if(flags, [&](const std::string& flag) { return std::ranges::count(theirs, flag) > 0; });
  return printable_line(join(flags, " "), 120);
}

}  // namespace

REPROBOX_DEFINE_JSON(HostFacts, kernel, arch, cpu, cpu_flags, cpus)

HostFacts this_host() {
  utsname system{};
  check(::uname(&system), "read the kernel's version");

  HostFacts host{.kernel = system.release,
                 .arch = sandbox::host_arch(),
                 .cpus = static_cast<unsigned>(sandbox::allowed_cpus().size())};
  // The first CPU stands for all: the kernel makes this file slowly on a large machine.
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line) && contains(line, ":");) {
    const std::string key = trim(line.substr(0, line.find(':')));
    const std::string value = trim(line.substr(line.find(':') + 1));
    if (key == "model name" || key == "CPU part") host.cpu = value;
    if (key == "flags" || key == "Features") host.cpu_flags = value;
  }
  return host;
}

Strings host_differences(const HostFacts& host, const HostFacts& other) {
  Strings differences;
  const auto compare = [&](const char* what, const std::string& ours, const std::string& theirs) {
    if (ours != theirs) differences.push_back(printable_line(fmt::format("{} {}, not {}", what, ours, theirs), 200));
  };
  compare("kernel", host.kernel, other.kernel);
  compare("architecture", host.arch, other.arch);
  compare("CPU", host.cpu, other.cpu);
  compare("CPU count", std::to_string(host.cpus), std::to_string(other.cpus));
  if (const std::string lost = flags_only_in(other, host); !lost.empty()) differences.push_back("CPU lacks " + lost);
  if (const std::string more = flags_only_in(host, other); !more.empty()) differences.push_back("CPU also has " + more);
  return differences;
}

}  // namespace reprobox

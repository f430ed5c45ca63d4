#include "runner/model/host_facts.hpp"

#include <fmt/core.h>
#include <algorithm>

namespace reprobox {
namespace {

std::string flags_only_in(const HostFacts& host, const HostFacts& other) {
  const Strings theirs = split(other.cpu_flags);
  Strings flags = split(host.cpu_flags);
  std::erase_if(flags, [&](const std::string& flag) { return std::ranges::count(theirs, flag) > 0; });
  return printable_line(join(flags, " "), 120);
}

}  // namespace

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

#include "runner/formats/record/new_record.hpp"

#include <sys/utsname.h>

#include <array>
#include <ctime>
#include <fstream>
#include <random>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/affinity.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox {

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

Record start_record(std::string command, Manifest manifest) {
  std::random_device entropy("getentropy");
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::array<char, 32> created{};
  std::strftime(created.data(), created.size(), "%FT%TZ", ::gmtime_r(&now, &utc));
  return {.id = fmt::format("{:08x}{:04x}", entropy(), entropy() & 0xffff),
          .created = created.data(),
          .version = REPROBOX_VERSION,
          .command = std::move(command),
          .manifest = std::move(manifest),
          .host = this_host()};
}

}  // namespace reprobox

// The limits and settings that this process inherited, and so passed on to the command.
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "runner/formats/record/new_record.hpp"
#include "runner/intake/capture/host_files.hpp"
#include "runner/intake/capture/machine.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::capture {
namespace {

void take_limits(const Observation& seen, const HostFacts& host, Json& document) {
  const sandbox::Limits usual;
  const auto take = [&](const char* name, __rlimit_resource resource, std::uint64_t default_value) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) != 0 || limit.rlim_cur == default_value) return;
    const Json amount = resource == RLIMIT_NOFILE ? Json(limit.rlim_cur) : Json(exact_size(limit.rlim_cur));
    document["limits"][name] = limit.rlim_cur == RLIM_INFINITY ? "unlimited" : amount;
  };
  take("stack", RLIMIT_STACK, usual.stack);
  take("nofile", RLIMIT_NOFILE, usual.nofile);
  take("address_space", RLIMIT_AS, usual.address_space);
  take("file_size", RLIMIT_FSIZE, usual.file_size);

  const auto in_shm = [](const std::string& path) { return is_within(path, "/dev/shm"); };
  const bool uses_shm =
      std::ranges::any_of(seen.activity.written, in_shm) || std::ranges::any_of(seen.activity.used, in_shm);
  struct statvfs shm {};
  if (::statvfs("/dev/shm", &shm) == 0 && shm.f_blocks > 0) {
    const std::uint64_t size = shm.f_blocks * shm.f_frsize;
    if (size < usual.shm || (size > usual.shm && uses_shm)) document["limits"]["shm"] = exact_size(size);
  }
  if (host.cpus == 1 || host.cpus < ::sysconf(_SC_NPROCESSORS_ONLN)) document["limits"]["cpus"] = host.cpus;
}

void take_system(Json& document) {
  const mode_t mask = ::umask(0);
  ::umask(mask);
  if (mask != sandbox::System().umask) document["system"]["umask"] = fmt::format("{:03o}", mask);
  if (::geteuid() != 0) document["system"]["uid"] = ::geteuid();
  constexpr unsigned only_ask = 0xffffffff;
  const int persona = ::personality(only_ask);
  if ((persona >= 0 && (persona & ADDR_NO_RANDOMIZE) != 0) ||
      trim(small_file("/proc/sys/kernel/randomize_va_space")) == "0") {
    document["system"]["aslr"] = false;
  }
  struct statvfs tmp {};
  if (::statvfs("/tmp", &tmp) == 0 && (tmp.f_flag & ST_NOEXEC) != 0) document["system"]["tmp_exec"] = false;
}

// Container filters older than these calls refuse them, and glibc does not always cope. The arguments are invalid,
// so a call that is allowed does nothing and fails in another way.
void take_refused_calls(Json& document) {
  const auto take = [&](const char* name, long result) {
    if (result < 0 && (errno == EPERM || errno == ENOSYS))
      document["syscalls"][name] = errno == EPERM ? "EPERM" : "ENOSYS";
  };
  take("clone3", ::syscall(SYS_clone3, nullptr, 0));
  take("faccessat2", ::syscall(SYS_faccessat2, -1, "", -1, 0));
  take("close_range", ::syscall(SYS_close_range, 1, 0, 0));
}

}  // namespace

void take_settings(const Observation& seen, Draft& draft) {
  const HostFacts host = this_host();
  take_limits(seen, host, draft.document);
  take_system(draft.document);
  take_refused_calls(draft.document);
  const std::string model = cpu_model(host, seen.outcome.signal == "SIGILL");
  draft.document["arch"] = host.arch;
  draft.document["cpu"] = model.empty() ? "native" : model;
  draft.comments["/cpu"] = fmt::format("{} {}", model.empty() ? "was" : "stands in for", host.cpu);
}

}  // namespace reprobox::capture

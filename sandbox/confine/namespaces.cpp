#include "sandbox/confine/namespaces.hpp"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <thread>

#include "sandbox/base/error.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/confine/entries.hpp"
#include "sandbox/confine/host.hpp"
#include "sandbox/confine/remedies.hpp"

namespace reprobox::sandbox {
namespace {

void raise_loopback() {
  const Fd socket(check(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "open a socket"));
  ifreq request{.ifr_ifrn = {"lo"}};
  check(::ioctl(socket.get(), SIOCGIFFLAGS, &request), "find the loopback interface");
  if ((request.ifr_flags & IFF_UP) != 0) return;  // gVisor's is, and refuses to be told again
  request.ifr_flags |= IFF_UP;
  check(::ioctl(socket.get(), SIOCSIFFLAGS, &request), "raise the loopback interface");
}

// The kernel frees a namespace some time after its last process, and counts it against the user's quota until then.
template <typename Call>
long once_the_quota_allows(Call make_namespaces) {
  for (int waits = 0; waits < 100; ++waits) {
    const long result = make_namespaces();
    if (result >= 0 || errno != ENOSPC) return result;
    if (setting_is("/proc/sys/user/max_user_namespaces", "0")) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return make_namespaces();
}

// Only a process that stays outside can give a new user namespace every id. It needs root's capabilities.
class IdMapper {
 public:
  IdMapper() : pid_(check(::fork(), "start a process")) {
    if (pid_ != 0) return;
    ready_.write.reset();
    try {
      char nothing = 0;
      read_some(ready_.read.get(), &nothing, 1);
      for (const std::string map : {"gid_map", "uid_map"}) {
        std::string same;
        for (const std::string& line : split(read_file("/proc/self/" + map), "\n")) {
          same += fmt::format("{0} {0} {1}\n", split(line).at(0), split(line).at(2));
        }
        write_setting(fmt::format("/proc/{}/{}", ::getppid(), map), same);
      }
    } catch (const Error&) {
      ::_exit(1);
    }
    ::_exit(0);
  }
  IdMapper(const IdMapper&) = delete;
  IdMapper& operator=(const IdMapper&) = delete;
  ~IdMapper() {
    ready_.write.reset();
    TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
  }

 private:
  Pipe ready_ = make_pipe();
  pid_t pid_;
};

void unshare_as_the_same_user() {
  const uid_t uid = ::geteuid();
  const gid_t gid = ::getegid();
  {
    std::optional<IdMapper> mapper;
    if (uid == 0) mapper.emplace();
    check(once_the_quota_allows([] { return ::unshare(CLONE_NEWUSER | CLONE_NEWNS); }), "create a user namespace");
  }
  if (read_file("/proc/self/gid_map").empty()) {
    write_setting("/proc/self/setgroups", "deny");
    write_setting("/proc/self/gid_map", fmt::format("{0} {0} 1", gid));
  }
  if (read_file("/proc/self/uid_map").empty()) write_setting("/proc/self/uid_map", fmt::format("{0} {0} 1", uid));
}

}  // namespace

bool unshare_mounts() {
  if (::unshare(CLONE_NEWNS) < 0) unshare_as_the_same_user();
  check(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "make the mounts private");
  return split(read_file("/proc/self/uid_map")) == Strings{"0", "0", "4294967295"};
}

void unshare_network() {
  check(::unshare(CLONE_NEWNET), "create a network namespace");
  raise_loopback();
}

// Some exist only in the first namespace, and some are a namespace's own only in newer kernels.
void repeat_guest_sysctls(const InGuest& guest, const std::string& settings) {
  for (const auto& [name, value] : guest.sysctls) {
    const fs::path file = fs::path(settings) / replace_all(name, ".", "/");
    if (fs::exists(file) && split(read_file(file)) != split(value)) write_setting(file, value);
  }
}

pid_t Namespaces::fork() {
  outer_uid_ = ::geteuid();
  outer_gid_ = ::getegid();
  long child = 0;
  // Not clone3, which containers answer with ENOSYS. The child makes the slow namespaces, so that several can at once.
  constexpr unsigned long flags = CLONE_NEWUSER | CLONE_NEWPID | SIGCHLD;
  const auto clone = [] { return ::syscall(SYS_clone, flags, 0L, 0L, 0L, 0L); };
  with_remedy([&] { child = check(once_the_quota_allows(clone), "create a user namespace"); }, namespace_remedy);
  return static_cast<pid_t>(child);
}

void Namespaces::finish(const Blank& blank) const {
  const auto step = [&] {
    write_setting("/proc/self/setgroups", "deny");
    write_setting("/proc/self/uid_map", fmt::format("{} {} 1", blank.uid, outer_uid_));
    write_setting("/proc/self/gid_map", fmt::format("{} {} 1", blank.uid, outer_gid_));
    const int flags = CLONE_NEWNS | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWCGROUP | (blank.network ? 0 : CLONE_NEWNET);
    check(once_the_quota_allows([&] { return ::unshare(flags); }), "create namespaces");
    check(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "make the mounts private");
    if (!blank.network) raise_loopback();
  };
  with_remedy(step, namespace_remedy);
}

}  // namespace reprobox::sandbox

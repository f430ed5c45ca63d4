// The promises of docs/sandbox.md. If a protection is gone, no attempt here harms the host.
#include <fcntl.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "fixture.hpp"

namespace reprobox::sandbox {
namespace {

template <typename Address>
Fd listen_on(int family, Address& address) {
  Fd socket(check(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0), "open a socket"));
  socklen_t size = sizeof address;
  check(::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size), "bind");
  check(::listen(socket.get(), 8), "listen");
  check(::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size), "name the socket");
  return socket;
}

// A name that starts with @ is abstract.
Fd listen_at(const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(address.sun_path, sizeof address.sun_path - 1);
  if (name[0] == '@') address.sun_path[0] = '\0';
  return listen_on(AF_UNIX, address);
}

TEST_F(Sandbox, HasSevenNamespacesOfItsOwn) {
  for (const std::string name : {"user", "mnt", "pid", "net", "uts", "ipc", "cgroup"}) {
    EXPECT_NE(trim(output("readlink /proc/self/ns/" + name)), fs::read_symlink("/proc/self/ns/" + name));
  }
  EXPECT_EQ(output("cd /proc; echo [0-9]*"), "1 2\n");
}

TEST_F(Sandbox, SeesNoneOfTheHostsFiles) {
  EXPECT_EQ(output("ls /../.. | xargs; grep -c ' / / ' /proc/self/mountinfo; ls /sys /sys/devices | xargs"),
            "bin dev etc proc sys tmp work\n1\n/sys: devices kernel /sys/devices: system\n");
}

TEST_F(Sandbox, InheritsNoVariablesDescriptorsOrSession) {
  const Fd inheritable(::open("/dev/zero", O_RDONLY));
  EXPECT_EQ(output("ls /proc/$$/fd; readlink /proc/$$/fd/0; cut -d' ' -f6,7 /proc/$$/stat; true"),
            "0\n1\n2\n/dev/null\n2 0\n");
  spec.command = {"busybox", "env"};
  EXPECT_EQ(launcher.run(spec).out, "PATH=/bin:/usr/bin\n");
}

TEST_F(Sandbox, HasNoCapabilitiesAndCanGetNone) {
  for (const unsigned uid : {0U, 1000U}) {
    spec.system.uid = uid;
    EXPECT_EQ(output("grep -c '^Cap.*\t0000000000000000' /proc/self/status"), "5\n");
    EXPECT_THAT(output("cat /proc/self/status"), AllOf(HasSubstr("NoNewPrivs:\t1"), HasSubstr("Seccomp:\t2")));
    EXPECT_EQ(attempt(fmt::format("call {} {}", SYS_unshare, CLONE_NEWUSER)), "ENOSPC");
  }
}

TEST_F(Sandbox, DangerousCallsAreRefused) {
  // Without the filter these arguments give other errors.
  for (const long call : {SYS_add_key, SYS_keyctl, SYS_request_key, SYS_bpf, SYS_perf_event_open, SYS_userfaultfd}) {
    EXPECT_EQ(attempt(fmt::format("call {} -1 -1 -1", call)), "EPERM") << call;
  }
  EXPECT_EQ(attempt(fmt::format("call {} 10", SYS_syslog)), "EPERM");  // the log's size
  EXPECT_EQ(attempt(fmt::format("call {}", SYS_io_uring_setup)), "ENOSYS");
  EXPECT_EQ(attempt(fmt::format("call {} {} -1", SYS_socket, AF_VSOCK)), "EAFNOSUPPORT");
  for (const long request : {long{TIOCSTI}, long{TIOCLINUX}, TIOCSTI | 1L << 32}) {
    EXPECT_EQ(attempt(fmt::format("call {} -1 {}", SYS_ioctl, request)), "EPERM");
  }
}

TEST_F(Sandbox, TheFilterHoldsFor32BitCalls) {
  const std::string outside = shell_command({scratch.path() / "root/bin/attempt", "call32", "20"}) + " | grep -qx ok";
  // NOLINTNEXTLINE(bugprone-command-processor): the host must answer, and not the launcher
  if (host_arch() != "amd64" || std::system(outside.c_str()) != 0) GTEST_SKIP() << "no 32-bit x86 calls here";
  EXPECT_EQ(attempt("call32 20"), "ok");      // getpid
  EXPECT_EQ(attempt("call32 288"), "EPERM");  // keyctl
}

TEST_F(Sandbox, ReachesTheHostsNetworkOnlyWhenAllowed) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const Fd server = listen_on(AF_INET, address);
  const std::string abstract = "@" + scratch.path().native();
  const Fd local_server = listen_at(abstract);
  for (const std::string& place : {std::to_string(ntohs(address.sin_port)), abstract}) {
    spec.network = false;
    EXPECT_EQ(attempt("connect " + place), "ECONNREFUSED");  // not ENETUNREACH: its own loopback is up
    spec.network = true;
    EXPECT_EQ(attempt("connect " + place), "ok");
  }
}

TEST_F(Sandbox, TheHostsSocketsLeadNowhereInAHostRoot) {
  const fs::path socket = scratch.path() / "socket";
  const Fd server = listen_at(socket);
  spec.host_root = true;
  spec.layers.clear();
  spec.command = {scratch.path() / "root/bin/attempt", "connect", socket};
  EXPECT_THAT(launcher.run(spec).out, testing::AnyOf("ECONNREFUSED\n", "ENOENT\n"));
  spec.mounts = {{socket, socket}};
  EXPECT_EQ(launcher.run(spec).out, "ok\n");
}

TEST_F(Sandbox, CannotChangeKernelSettingsOrDevices) {
  // Nothing is written, and each mode is set to what it is.
  EXPECT_EQ(output("for file in $(find /proc/sys/kernel /proc/sys/vm /proc/sys/user /proc/irq /proc/bus "
                   "/proc/sysrq-trigger /sys/kernel -type f -perm -200 2>/dev/null); do "
                   "  if { true >>$file; } 2>/dev/null; then echo $file; fi; "
                   "done"),
            "");
  for (const char* file : {"/proc/meminfo", "/dev/null", "/sys/devices/system/cpu/online"}) {
    EXPECT_EQ(run(fmt::format("chmod $(stat -c %a {0}) {0}", file)).kind, Kind::fail) << file;
  }
  EXPECT_EQ(run("head -q -c 8 /proc/kpageflags /proc/slabinfo /proc/vmallocinfo").out, "");
  EXPECT_EQ(run("test -f /proc/keys").kind, Kind::fail);
  EXPECT_EQ(run("mknod /tmp/null c 1 3").kind, Kind::fail);
  EXPECT_THAT(output("grep core /proc/self/limits"), testing::ContainsRegex("size +1 "));
}

TEST_F(Sandbox, CannotTamperWithTheInitOrForgeAnOutcome) {
  for (const Watch watch : {Watch::none, Watch::crashes}) {
    spec.watch = watch;
    EXPECT_EQ(attempt(fmt::format("call {} {} 1", SYS_ptrace, static_cast<int>(PTRACE_SEIZE))), "EPERM");
    EXPECT_EQ(attempt("limit-init"), "EPERM");
    EXPECT_EQ(output("for file in /proc/1/mem /proc/1/exe /proc/1/root/bin /proc/1/fd/0; do "
                     "  if { true <$file; } 2>/dev/null; then echo $file; fi; "
                     "done"),
              "");
    const Outcome outcome = run("for signal in $(seq 31); do kill -$signal 1; done; sleep 0.05; exit 7");
    EXPECT_EQ(std::tuple(outcome.kind, outcome.exit), std::tuple(Kind::fail, 7));
  }
}

}  // namespace
}  // namespace reprobox::sandbox

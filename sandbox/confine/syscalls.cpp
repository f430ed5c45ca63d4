#include "sandbox/confine/syscalls.hpp"

#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <memory>

#include "sandbox/base/error.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/confine/remedies.hpp"
#include "sandbox/confine/syscall_names.hpp"

namespace reprobox::sandbox {
namespace {

// libseccomp returns -errno.
void check_seccomp(int result, std::string_view action) {
  if (result >= 0) return;
  throw Error(Fault::machine, fmt::format("cannot {}: {}", action, std::strerror(-result)), seccomp_remedy());
}

// The kernel ignores the upper half of an int argument, so a rule must too.
scmp_arg_cmp int_is(unsigned argument, std::uint32_t value, std::uint32_t mask = 0xffffffff) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

class Rules {
 public:
  // For this machine's own calling convention.
  explicit Rules(std::uint32_t action_for_others) {
    if (!context_) throw Error(Fault::machine, "cannot start a seccomp filter", seccomp_remedy());
    set(SCMP_FLTATR_ACT_BADARCH, action_for_others);
    set(SCMP_FLTATR_API_SYSRAWRC, 1);
  }

  // 32-bit programs run, under the same rules. Any other calling convention gets ENOSYS.
  Rules() : Rules(SCMP_ACT_ERRNO(ENOSYS)) {
    check_seccomp(::seccomp_arch_add(context_.get(), host_arch() == "amd64" ? SCMP_ARCH_X86 : SCMP_ARCH_ARM),
                  "filter 32-bit calls");
  }

  void hold(int number, std::initializer_list<scmp_arg_cmp> conditions = {}) {
    check_seccomp(
        ::seccomp_rule_add_array(context_.get(), SCMP_ACT_NOTIFY, number, conditions.size(), conditions.begin()),
        "filter a call");
  }

  // With `error` 0 the call reports success.
  void answer(const char* call, int error, std::initializer_list<scmp_arg_cmp> conditions = {}) {
    check_seccomp(::seccomp_rule_add_array(context_.get(), SCMP_ACT_ERRNO(error), ::seccomp_syscall_resolve_name(call),
                                           conditions.size(), conditions.begin()),
                  fmt::format("filter the call {}", call));
  }

  void load() { check_seccomp(::seccomp_load(context_.get()), "load a seccomp filter"); }

  std::vector<sock_filter> compile() {
    const Fd file(check(::memfd_create("filter", MFD_CLOEXEC), "compile a seccomp filter"));
    check_seccomp(::seccomp_export_bpf(context_.get(), file.get()), "compile a seccomp filter");
    std::vector<sock_filter> program(static_cast<std::size_t>(::lseek(file.get(), 0, SEEK_CUR)) / sizeof(sock_filter));
    check(::pread(file.get(), program.data(), program.size() * sizeof(sock_filter), 0), "read a seccomp filter");
    return program;
  }

 private:
  void set(scmp_filter_attr attribute, std::uint32_t value) {
    check_seccomp(::seccomp_attr_set(context_.get(), attribute, value), "set up a seccomp filter");
  }

  std::unique_ptr<void, void (*)(void*)> context_{::seccomp_init(SCMP_ACT_ALLOW), ::seccomp_release};
};

// Root's tar, cp -p and install give files to other users, and fail if they cannot. With one uid nothing can be given.
void fake_giving_files_away(Rules& rules, const Spec& spec) {
  for (const std::string call : {"chown", "fchown", "lchown", "chown32", "fchown32", "lchown32", "fchownat"}) {
    if (spec.failing_syscalls.contains(call)) continue;
    const unsigned owner = call == "fchownat" ? 2 : 1;
    for (const unsigned id : {owner, owner + 1}) rules.answer(call.c_str(), 0, {{id, SCMP_CMP_NE, spec.system.uid, 0}});
  }
}

// With one uid these calls can only fail, and dpkg would stop at the first.
void fake_other_users(Rules& rules) {
  for (const std::string call :
       {"setuid", "setgid", "setreuid", "setregid", "setresuid", "setresgid", "setfsuid", "setfsgid", "setgroups"}) {
    rules.answer(call.c_str(), 0);
    rules.answer((call + "32").c_str(), 0);
  }
  for (const std::uint32_t device : {S_IFCHR, S_IFBLK}) {
    rules.answer("mknod", 0, {int_is(1, device, S_IFMT)});
    rules.answer("mknodat", 0, {int_is(2, device, S_IFMT)});
  }
}

}  // namespace

void forbid_dangerous_calls() {
  Rules rules;
  // Calls that need a capability are not listed: the command has none and can get none.
  for (const char* call : {"add_key", "keyctl", "request_key", "bpf", "perf_event_open", "userfaultfd", "syslog"}) {
    rules.answer(call, EPERM);
  }
  rules.answer("io_uring_setup", ENOSYS);  // its operations pass no filter; programs fall back on this errno
  rules.answer("ioctl", EPERM, {int_is(1, TIOCSTI)});
  rules.answer("ioctl", EPERM, {int_is(1, TIOCLINUX)});
  rules.answer("socket", EAFNOSUPPORT, {int_is(0, AF_VSOCK)});               // no network namespace holds these
  rules.answer("prlimit64", EPERM, {int_is(0, 1), {2, SCMP_CMP_NE, 0, 0}});  // the init's limits
  rules.load();
}

void forbid_user_namespaces() {
  Rules rules;
  for (const char* call : {"unshare", "clone"}) rules.answer(call, EPERM, {int_is(0, CLONE_NEWUSER, CLONE_NEWUSER)});
  rules.answer("clone3", ENOSYS);
  rules.load();
}

Fd hold_calls(const std::vector<HeldCall>& calls, OtherConventions others) {
  Rules rules(others == OtherConventions::held ? SCMP_ACT_NOTIFY : SCMP_ACT_ALLOW);
  for (const HeldCall& call : calls) {
    const std::optional<int> number = syscall_number(call.name);
    if (!number) continue;
    if (call.any_of_bits == 0) rules.hold(*number);
    for (std::uint32_t bit = 1; bit != 0; bit <<= 1) {
      if ((call.any_of_bits & bit) != 0) rules.hold(*number, {int_is(call.argument, bit, bit)});
    }
  }
  std::vector<sock_filter> program = rules.compile();
  const sock_fprog filter{static_cast<unsigned short>(program.size()), program.data()};
  // From Linux 5.19 a signal need not interrupt a call that is being looked at.
  constexpr unsigned wait_killable = 1U << 5;
  long listener =
      ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER | wait_killable, &filter);
  if (listener < 0)
    listener = ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter);
  return Fd(static_cast<int>(check(listener, "load a seccomp filter")));
}

SpecFilter::SpecFilter(const Spec& spec) {
  const bool as_root = spec.installing || spec.system.uid == 0;
  if (!as_root && spec.failing_syscalls.empty()) return;
  Rules rules;
  for (const auto& [call, error] : spec.failing_syscalls) {
    if (!is_syscall_name(call)) throw Error(Fault::input, fmt::format("there is no system call named '{}'", call));
    const std::optional<int> number = errno_number(error);
    if (!number) throw Error(Fault::input, fmt::format("there is no errno named '{}'", error));
    rules.answer(call.c_str(), *number);
  }
  if (as_root) fake_giving_files_away(rules, spec);
  if (spec.installing) fake_other_users(rules);
  program_ = rules.compile();
}

void SpecFilter::load() const {
  if (program_.empty()) return;
  const sock_fprog filter{static_cast<unsigned short>(program_.size()), const_cast<sock_filter*>(program_.data())};
  check(::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), "load a seccomp filter");
}

}  // namespace reprobox::sandbox

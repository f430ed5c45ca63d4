#include "sandbox/trace/surroundings.hpp"

#include <sys/ptrace.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "sandbox/base/error.hpp"

namespace reprobox::sandbox {

bool needs_tracer(const System& system) {
  return system.traced || system.clock.has_value() || system.dir_order != DirOrder::kernel;
}

void stop_for_surroundings() {
  const std::unique_ptr<void, decltype(&seccomp_release)> filter(seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
  bool complete = filter && seccomp_attr_set(filter.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW) == 0 &&
                  seccomp_arch_add(filter.get(), host_arch() == "amd64" ? SCMP_ARCH_X86 : SCMP_ARCH_ARM) == 0;
  std::vector<StopRule> rules = ShiftedClock::rules();
  rules.insert(rules.end(), {{"getdents64"}, {"getdents"}});
  for (const StopRule& rule : rules) {
    const int number = seccomp_syscall_resolve_name(rule.call);
    if (number == __NR_SCMP_ERROR || !complete) continue;  // newer than libseccomp
    complete = seccomp_rule_add_array(filter.get(), SCMP_ACT_TRACE(surroundings_mark), number, rule.tests.size(),
                                      rule.tests.data()) == 0;
  }
  if (!complete || seccomp_load(filter.get()) != 0) {
    throw Error(Fault::machine, "cannot load the seccomp filter that `clock` and `dir_order` need");
  }
}

void note_unapplied(const System& system, std::string_view reason, std::vector<Missing>& missing) {
  if (system.clock) missing.emplace_back(fmt::format("The clock is not set: {}.", reason), Setting::clock);
  if (system.dir_order != DirOrder::kernel) {
    missing.emplace_back(fmt::format("Folders are listed in the kernel's order: {}.", reason), Setting::dir_order);
  }
}

const std::string& Surroundings::name_of(std::uint32_t arch, int number) {
  const auto [entry, is_new] = names_.try_emplace({arch, number});
  if (is_new) {
    const std::unique_ptr<char, decltype(&std::free)> name(seccomp_syscall_resolve_num_arch(arch, number), std::free);
    if (name) entry->second = name.get();
  }
  return entry->second;
}

bool Surroundings::at_call(pid_t thread) {
  __ptrace_syscall_info info{};
  if (::ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, &info) < 0) {
    works_ &= errno == ESRCH;
    return false;
  }
  const auto waiting = pending_.extract(thread);
  if (info.op == PTRACE_SYSCALL_INFO_EXIT && waiting) waiting.mapped()(info.exit.is_error == 0);
  if (info.op != PTRACE_SYSCALL_INFO_SECCOMP) return false;

  StoppedCall call{thread, name_of(info.arch, static_cast<int>(info.seccomp.nr)), word_size(info.arch)};
  std::ranges::transform(info.seccomp.args, call.arguments.begin(),
                         [&](std::uint64_t value) { return call.word == 8 ? value : value & 0xffffffff; });
  call.stack_pointer = info.stack_pointer;
  if (call.name.starts_with("getdents")) {
    folders_.at_entry(call);
    return false;
  }
  AtExit rest = clock_.at_entry(call);
  if (rest) pending_[thread] = std::move(rest);
  return pending_.contains(thread);
}

void Surroundings::executed(pid_t thread, pid_t former) {
  pending_.erase(thread);
  pending_.erase(former);
  __ptrace_syscall_info info{};
  if (::ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, &info) < 0) return;
  hide_vdso(thread, info.stack_pointer, word_size(info.arch));
}

void Surroundings::report(std::vector<Missing>& missing) const {
  if (!works_) note_unapplied(system_, "that needs Linux 5.3", missing);
  if (works_ && folders_.missed_any()) {
    note_unapplied({.dir_order = system_.dir_order}, "this host refuses pidfd_getfd", missing);
  }
}

}  // namespace reprobox::sandbox

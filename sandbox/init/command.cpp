#include "sandbox/init/command.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/affinity.hpp"
#include "sandbox/confine/capabilities.hpp"
#include "sandbox/confine/host.hpp"
#include "sandbox/trace/follow.hpp"
#include "sandbox/trace/surroundings.hpp"

namespace reprobox::sandbox {
namespace {

std::vector<char*> pointers_to(const Strings& strings) {
  std::vector<char*> pointers;
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// Under --allow weak /proc is read-only, and the command keeps the usual score.
void go_first_when_memory_runs_out() {
  const Fd score(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  if (score) write_all(score.get(), "1000");
}

Strings writable_in_copy(const Job& job) {
  Strings paths{job.scratch};
  for (const Mount& mount : job.spec.mounts) {
    if (mount.writable) paths.push_back(mount.host);
  }
  return paths;
}

// As a shell does. The limits are in force, so nothing is allocated.
[[noreturn]] void exit_for_failed_exec(const char* program) {
  const int error = errno;
  const auto part = [](const char* text) { return iovec{const_cast<char*>(text), std::strlen(text)}; };
  const std::array parts{part("reprobox: cannot run "), part(program), part(": "), part(::strerrordesc_np(error)),
                         part("\n")};
  std::ignore = ::writev(STDERR_FILENO, parts.data(), parts.size());
  ::_exit(error == ENOENT ? 127 : 126);
}

}  // namespace

Command::Command(const Job& job, std::array<Fd, 3> streams, const std::vector<Fd>& cgroups,
                 std::vector<Missing>& missing)
    : job_(job), cgroups_(cgroups) {
  if (job.spec.mode == Mode::sandbox) {
    limits_.emplace(job.spec, missing);
    filter_.emplace(job.spec);
  }
  if (job.in_copy) guard_.emplace(writable_in_copy(job));
  if (job.spec.mode == Mode::throw_away && !job.in_copy && !is_privileged()) mover_.emplace();
  pid_ = check(::fork(), "start the command");
  if (pid_ == 0) become_command(streams);
  if (guard_) guard_->start();
  if (mover_) mover_->start();
  failure_.write.reset();
  char ready = 0;
  // A tracer can attach only once the process has made itself dumpable.
  if (job.spec.watch != Watch::none || needs_tracer(job.spec.system)) read_some(failure_.read.get(), &ready, 1);
}

void Command::release(bool is_traced) {
  if (is_traced) write_all(hold_.write.get(), "t");
  hold_.write.reset();
}

void Command::finish(std::vector<Missing>& missing) {
  if (guard_) guard_->finish(missing);
  std::array<char, 1024> text{};
  std::string_view reason(text.data(), read_some(failure_.read.get(), text.data(), text.size()));
  if (reason.starts_with('\0')) reason.remove_prefix(1);
  if (!reason.empty()) throw Error(Fault::machine, std::string(reason));
}

void Command::become_command(const std::array<Fd, 3>& streams) {
  const Spec& spec = job_.spec;
  std::vector<char*> arguments = pointers_to(spec.command);
  std::vector<char*> variables = pointers_to(spec.variables);
  try {
    hold_.write.reset();
    ::prctl(PR_SET_DUMPABLE, 1);
    write_all(failure_.write.get(), std::string(1, '\0'));
    char mark = 0;
    const bool is_traced = read_some(hold_.read.get(), &mark, 1) == 1;
    if (is_traced && needs_tracer(spec.system)) stop_for_surroundings();
    join_streams(streams);
    check(::chdir(spec.folder.c_str()), "enter {}", spec.folder);
    if (guard_) guard_->submit();
    if (mover_) mover_->submit();
    // A call that is held would pass a tracer's filter by. Without one, the tracer stops at every call.
    if (!guard_ && !mover_) prepare_to_be_followed(spec.watch);
    if (spec.mode == Mode::sandbox) lock_down();
  } catch (const std::exception& error) {
    std::ignore = ::write(failure_.write.get(), error.what(), std::strlen(error.what()));
    ::_exit(1);
  }
  environ = variables.data();  // execvp finds PATH there
  ::execvp(arguments[0], arguments.data());
  exit_for_failed_exec(arguments[0]);
}

// Every other descriptor is close-on-exec.
void Command::join_streams(const std::array<Fd, 3>& streams) const {
  check(::setsid(), "start a session");
  for (int number = 0; number < 3; ++number) check(::dup2(streams.at(number).get(), number), "join the streams");
  if (job_.wiring == Wiring::terminal || job_.wiring == Wiring::own_terminals) {
    check(::ioctl(STDOUT_FILENO, TIOCSCTTY, 0), "take the terminal");
  }
}

// The launcher has set no_new_privs and loaded the filter for dangerous calls, and the init is in the new root.
void Command::lock_down() {
  const Spec& spec = job_.spec;
  // Installers write into folders that they have made read-only, as root may.
  const std::vector<int> capabilities = spec.installing ? std::vector{CAP_DAC_OVERRIDE} : std::vector<int>{};
  ::umask(spec.system.umask);
  if (!job_.cpus.empty()) keep_to_cpus(job_.cpus);
  check(::personality(spec.system.aslr ? 0 : ADDR_NO_RANDOMIZE), "set address randomisation");
  for (const Fd& cgroup : cgroups_) write_all(cgroup.get(), "0");
  go_first_when_memory_runs_out();
  bound_capabilities(capabilities);
  drop_capabilities(capabilities);
  limits_->apply();
  filter_->load();  // last, since it may forbid any of the above
}

}  // namespace reprobox::sandbox

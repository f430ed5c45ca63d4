#include "sandbox/trace/follow.hpp"

#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <set>

#include "sandbox/base/error.hpp"
#include "sandbox/base/files.hpp"
#include "sandbox/trace/activity_log.hpp"
#include "sandbox/trace/calls.hpp"
#include "sandbox/trace/crashes.hpp"
#include "sandbox/trace/surroundings.hpp"
#include "sandbox/trace/tracee.hpp"

namespace reprobox::sandbox {
namespace {

constexpr int syscall_stop = SIGTRAP | 0x80;

struct Change {
  pid_t thread = 0;
  int status = 0;
};

// Nothing when no child is left or, with WNOHANG, when none has changed.
std::optional<Change> next_change(int flags = 0) {
  Change change;
  do {
    change.thread = ::waitpid(-1, &change.status, __WALL | flags);
  } while (change.thread < 0 && errno == EINTR);
  return change.thread > 0 ? std::optional(change) : std::nullopt;
}

int wait_for(pid_t first, const std::function<void(const Change&)>& handle) {
  while (const std::optional<Change> change = next_change()) {
    handle(*change);
    if (change->thread == first && !WIFSTOPPED(change->status)) return change->status;
  }
  throw_errno("wait for the command");
}

int event_message(pid_t thread) {
  unsigned long message = 0;
  ::ptrace(PTRACE_GETEVENTMSG, thread, 0, &message);
  return static_cast<int>(message);
}

class Tracer {
 public:
  Tracer(pid_t first, Watch watch, const System& system) {
    if (watch != Watch::none) crashes_.emplace(first);
    if (needs_tracer(system)) surroundings_.emplace(system);
    if (watch == Watch::activity) activity_.emplace();
  }

  void handle(const Change& change) {
    if (WIFSTOPPED(change.status)) {
      threads_.insert(change.thread);
      stopped(change.thread, WSTOPSIG(change.status), change.status >> 16);
      return;
    }
    threads_.erase(change.thread);
    if (crashes_) crashes_->ended(change.thread, change.status);
    if (surroundings_) surroundings_->ended(change.thread);
    if (activity_) activity_->ended(change.thread);
  }

  // A traced process cannot even die without its tracer, so none is left to the caller.
  void kill_the_rest() {
    for (const pid_t thread : threads_) ::kill(thread, SIGKILL);
    while (const std::optional<Change> change = next_change(threads_.empty() ? WNOHANG : 0)) {
      if (WIFSTOPPED(change->status) && !threads_.contains(change->thread)) ::kill(change->thread, SIGKILL);
      handle(*change);
    }
  }

  void report(int status, Outcome& evidence) {
    if (surroundings_) surroundings_->report(evidence.missing);
    if (!crashes_) return;
    crashes_->explain_end(status, evidence);
    if (!proc_is_ours())
      evidence.missing.emplace_back("Without a /proc of its own the command has no backtrace.", Setting::watch);
    if (activity_ && activity_->works()) {
      evidence.activity = activity_->finish();
    } else if (activity_) {
      evidence.missing.emplace_back("Seeing which files the command uses needs Linux 5.3.", Setting::watch);
    }
  }

 private:
  // A request fails when the thread was killed meanwhile, and then its end is the next thing that we hear.
  void stopped(pid_t thread, int signal, int event) {
    bool wants_result = false;
    int passed_on = 0;
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
      ::ptrace(PTRACE_LISTEN, thread, 0, 0);  // job control: it stays stopped until SIGCONT
      return;
    }
    if (event == PTRACE_EVENT_SECCOMP || signal == syscall_stop) {
      filtered_ =
          filtered_ || (activity_ && event == PTRACE_EVENT_SECCOMP && event_message(thread) != surroundings_mark);
      wants_result = activity_ && activity_->at_call(thread);
      wants_result |= surroundings_ && surroundings_->at_call(thread);
    } else if (event == PTRACE_EVENT_EXEC) {
      const pid_t former = event_message(thread);
      if (former != thread) threads_.erase(former);
      if (activity_) activity_->executed(thread, former);
      if (surroundings_) surroundings_->executed(thread, former);
    } else if (event == PTRACE_EVENT_EXIT) {
      const bool crashed = crashes_ && crashes_->exiting(thread, event_message(thread));
      if (activity_) activity_->exiting(thread, crashed);
    } else if (event == 0) {
      if (crashes_) crashes_->delivering(thread, signal);
      passed_on = signal;
    }
    const bool every_call = activity_ && activity_->works() && !filtered_;
    ::ptrace(wants_result || every_call ? PTRACE_SYSCALL : PTRACE_CONT, thread, 0, passed_on);
  }

  std::optional<CrashLog> crashes_;
  std::optional<Surroundings> surroundings_;
  std::optional<ActivityLog> activity_;
  std::set<pid_t> threads_;
  bool filtered_ = false;  // prepare_to_be_followed() took effect
};

bool seize(pid_t first, Watch watch, const System& system) {
  long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
                 PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL;
  if (watch == Watch::activity || needs_tracer(system)) options |= PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACESECCOMP;
  if (::ptrace(PTRACE_SEIZE, first, 0, options) != 0) return false;
  // Only a stopped thread can be asked to stop at its calls.
  if (watch == Watch::activity) ::ptrace(PTRACE_INTERRUPT, first, 0, 0);
  return true;
}

// Someone else, such as strace, may be the tracer.
bool traced_by_parent() {
  try {
    return contains(read_file("/proc/self/status"), fmt::format("\nTracerPid:\t{}\n", ::getppid())) && ::getppid() != 0;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

int follow(pid_t first, Watch watch, const std::function<void(bool)>& release, Outcome& evidence,
           const System& system) {
  if ((watch == Watch::none && !needs_tracer(system)) || !seize(first, watch, system)) {
    const std::string why = std::generic_category().message(errno);
    if (watch != Watch::none) {
      evidence.missing.emplace_back(
          fmt::format("Tracing is refused here ({}), so there is no backtrace or list of files.", why), Setting::watch);
    }
    note_unapplied(system, fmt::format("tracing is refused here ({})", why), evidence.missing);
    release(false);
    return wait_for(first, [](const Change&) {});
  }
  Tracer tracer(first, watch, system);
  release(true);
  const int status = wait_for(first, [&](const Change& change) { tracer.handle(change); });
  tracer.kill_the_rest();
  tracer.report(status, evidence);
  return status;
}

void prepare_to_be_followed(Watch watch) {
  if (watch == Watch::activity && traced_by_parent()) stop_at_watched_calls();
}

}  // namespace reprobox::sandbox

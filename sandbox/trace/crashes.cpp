#include "sandbox/trace/crashes.hpp"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "sandbox/base/files.hpp"
#include "sandbox/trace/tracee.hpp"

namespace reprobox::sandbox {
namespace {

// Virtual machines and collectors fault on purpose, thousands of times.
constexpr int most_survived_unwinds = 16;
constexpr std::size_t most_deaths = 32;

bool is_crash_signal(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE || signal == SIGABRT ||
         signal == SIGTRAP || signal == SIGSYS;
}

// The kernel sends these to the very thread whose call went wrong, so its frames mean something too.
bool has_telling_frames(int signal) { return is_crash_signal(signal) || signal == SIGPIPE || signal == SIGXFSZ; }

// Whether the calls that led to `origin` have not returned, as in its signal handler.
bool is_still_beneath(const Addresses& origin, const Addresses& stack) {
  constexpr std::ptrdiff_t most_compared = 6;
  if (origin.empty()) return false;
  const auto end = origin.begin() + std::min(std::ssize(origin), most_compared);
  return std::search(stack.begin(), stack.end(), origin.begin() + 1, end) != stack.end();
}

}  // namespace

void CrashLog::delivering(pid_t thread, int signal) {
  siginfo_t info{};
  if (!has_telling_frames(signal) || ::ptrace(PTRACE_GETSIGINFO, thread, 0, &info) != 0) return;
  const pid_t process = process_of(thread);
  Delivery& latest = deliveries_[process];
  const bool was_raised = std::exchange(latest.raised, info.si_code <= 0 && info.si_pid == process);
  const bool sent_again = latest.raised && latest.signal == signal && is_crash_signal(signal);
  latest.thread = thread;
  latest.signal = signal;
  if (sent_again && !was_raised) return;
  Addresses stack = is_crash_signal(signal) && ++latest.unwound <= most_survived_unwinds ? unwind(thread) : Addresses();
  if (!sent_again || !is_still_beneath(latest.origin, stack)) latest.origin = std::move(stack);
}

bool CrashLog::exiting(pid_t thread, int status) {
  if (!WIFSIGNALED(status) || !has_telling_frames(WTERMSIG(status))) return false;
  Death death{.process = process_of(thread), .signal = WTERMSIG(status)};
  if (!is_crash_signal(death.signal) && death.process != first_) return false;
  // Every thread leaves with the same status. A seccomp kill is the one signal that is never delivered.
  const Delivery& delivery = deliveries_[death.process];
  const bool delivered = delivery.signal == death.signal;
  if (delivered ? delivery.thread != thread : death.process != thread) return false;

  const Program program = program_of(thread);
  death.program = fs::path(program.path).filename();
  if (!program.emulated) {
    death.frames = symbolise(thread, delivered && !delivery.origin.empty() ? delivery.origin : unwind(thread));
  }
  const bool aborted = std::ranges::any_of(death.frames, [](const Frame& frame) { return frame.function == "abort"; });
  death.relayed = delivered && delivery.raised && !aborted;
  // Another thread of this process may have ended first, and been noted with nothing but the signal.
  std::erase_if(deaths_, [&](const Death& one) { return one.signal == death.signal && one.program.empty(); });
  if (deaths_.size() == most_deaths) deaths_.erase(deaths_.begin());
  deaths_.push_back(std::move(death));
  return true;
}

void CrashLog::ended(pid_t thread, int status) {
  deliveries_.erase(thread);
  // The stop on the way out is not promised.
  if (WIFSIGNALED(status) && is_crash_signal(WTERMSIG(status)) &&
      std::ranges::find(deaths_, WTERMSIG(status), &Death::signal) == deaths_.end()) {
    deaths_.push_back({.process = thread, .signal = WTERMSIG(status)});
  }
}

const CrashLog::Death* CrashLog::find_death(int status) const {
  const auto latest = [&](const auto& fits) -> const Death* {
    const auto found = std::find_if(deaths_.rbegin(), deaths_.rend(), fits);
    return found != deaths_.rend() ? &*found : nullptr;
  };
  const Death* death = nullptr;
  if (WIFSIGNALED(status)) {
    death = latest([&](const Death& one) { return one.process == first_; });
  } else if (WEXITSTATUS(status) != 0) {
    death = latest([&](const Death& one) { return one.signal + 128 == WEXITSTATUS(status); });
    if (death == nullptr && !deaths_.empty()) death = &deaths_.back();
  }
  if (death == nullptr || !death->relayed) return death;
  const Death* original = latest([&](const Death& one) { return one.signal == death->signal && !one.relayed; });
  return original != nullptr ? original : death;
}

void CrashLog::explain_end(int status, Outcome& evidence) const {
  if (WIFSIGNALED(status)) evidence.signal = signal_name(WTERMSIG(status));
  if (const Death* death = find_death(status)) {
    evidence.signal = signal_name(death->signal);
    evidence.process = death->program;
    evidence.frames = death->frames;
  }
}

}  // namespace reprobox::sandbox

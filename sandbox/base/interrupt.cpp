#include "sandbox/base/interrupt.hpp"

#include <sys/eventfd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>

#include "sandbox/base/error.hpp"

namespace reprobox::interrupt {
namespace {

std::atomic<int> received_signal = 0;
int wake_up = -1;  // lives as long as the handler does

std::atomic<const std::string*> passed_deadline = nullptr;  // its reason

void note_signal(int number) {
  received_signal = number;
  ::eventfd_write(wake_up, 1);
}

}  // namespace

void catch_signals() {
  wake_up = check(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an eventfd");
  std::signal(SIGCHLD, SIG_DFL);  // a parent that ignores it passes that on, and the kernel then discards exit statuses
  struct sigaction action {};
  action.sa_handler = note_signal;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    check(::sigaction(number, nullptr, &inherited), "read a signal's action");
    const bool under_nohup = number == SIGHUP && inherited.sa_handler == SIG_IGN;
    if (!under_nohup) check(::sigaction(number, &action, nullptr), "catch a signal");
  }
}

int received() { return received_signal; }

int descriptor() { return wake_up; }

void stop_if_asked() {
  if (received() != 0) throw Error(Fault::interrupt, "interrupted");
  if (const std::string* reason = passed_deadline) throw Error(Fault::interrupt, *reason);
}

Deadline::Deadline(Seconds time, std::string reason)
    : reason_(std::move(reason)), timer_([this, time](const std::stop_token& cancelled) {
        constexpr Seconds longest{1e9};  // more would overflow the clock
        std::mutex mutex;
        std::unique_lock lock(mutex);
        const auto wait = std::chrono::duration_cast<std::chrono::milliseconds>(std::min(time, longest));
        std::condition_variable_any().wait_for(lock, cancelled, wait, [] { return false; });
        if (cancelled.stop_requested()) return;
        passed_deadline = &reason_;
        ::eventfd_write(wake_up, 1);
      }) {}

Deadline::~Deadline() {
  timer_.request_stop();
  timer_.join();
  if (passed_deadline.exchange(nullptr) == nullptr) return;
  eventfd_t count = 0;
  ::eventfd_read(wake_up, &count);
  if (received() != 0) ::eventfd_write(wake_up, 1);
}

}  // namespace reprobox::interrupt

#include "sandbox/base/progress.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "sandbox/base/step.hpp"
#include "sandbox/base/text.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox::progress {
namespace {

constexpr Seconds patience{2};
constexpr Seconds longest_silence{30};
constexpr std::size_t log_width = 200;

// Zero where stderr cannot redraw a line.
std::size_t terminal_width() {
  winsize window{};
  const char* terminal = std::getenv("TERM");
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &window) != 0 || (terminal && std::string_view(terminal) == "dumb")) return 0;
  return window.ws_col > 4 ? window.ws_col - 4 : 76;
}

// A terminal has one line that is redrawn. A log gets that line only after a silence: two seconds at first, and later
// a tenth of the time so far, so that a quick command writes none and a search of an hour about 150.
class Display {
 public:
  void note(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    status_.clear();
    write(text + "\n", false);
    since_line_ = {};
  }

  void set_status(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    status_ = text;
    if (!text.empty()) start_ticking();
    redraw();
  }

  void allow_ticks() {
    const std::scoped_lock lock(mutex_);
    wants_ticks_ = true;
  }

  std::size_t begin_step(std::string text) {
    const std::scoped_lock lock(mutex_);
    start_ticking();
    steps_.emplace(++steps_begun_, RunningStep{std::move(text), {}});
    return steps_begun_;
  }

  void end_step(std::size_t number) {
    const std::scoped_lock lock(mutex_);
    if (steps_.extract(number).mapped().clock.elapsed() >= patience) redraw();
  }

 private:
  struct RunningStep {
    std::string text;
    Stopwatch clock;
  };

  void write(const std::string& text, bool is_status) {
    std::fputs(((is_showing_ ? "\r\x1b[K" : "") + text).c_str(), stderr);
    is_showing_ = is_status && !text.empty();
  }

  // In a log, any step is better than silence: many short ones may follow each other.
  std::string line(bool for_log) const {
    const auto old = std::find_if(steps_.rbegin(), steps_.rend(),
                                  [](const auto& step) { return step.second.clock.elapsed() >= patience; });
    if (old == steps_.rend())
      return status_.empty() && for_log && !steps_.empty() ? steps_.rbegin()->second.text : status_;
    return fmt::format("{} for {:.0f} s{}", old->second.text, old->second.clock.elapsed().count(),
                       status_.empty() ? "" : ". " + status_);
  }

  void redraw() {
    if (const std::size_t width = terminal_width(); width > 0) write(printable_line(line(false), width), true);
  }

  void tick() {
    if (terminal_width() > 0) {
      if (line(false) != status_) redraw();
      return;
    }
    const std::string text = line(true);
    if (text.empty() || (text == last_logged_ && steps_.empty())) return;
    if (since_line_.elapsed() < std::clamp(since_start_.elapsed() / 10, patience, longest_silence)) return;
    write(fmt::format("[{:.0f} s] {}\n", since_start_.elapsed().count(), printable_line(text, log_width)), false);
    last_logged_ = text;
    since_line_ = {};
  }

  void start_ticking() {
    if (!wants_ticks_ || ticker_.joinable()) return;
    ticker_ = std::jthread([this](const std::stop_token& stop) {
      sigset_t all;
      ::sigfillset(&all);
      ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
      std::condition_variable_any woken;
      std::unique_lock lock(mutex_);
      while (!woken.wait_for(lock, stop, std::chrono::milliseconds(250), [&] { return stop.stop_requested(); })) tick();
    });
  }

  std::mutex mutex_;
  std::string status_;
  std::map<std::size_t, RunningStep> steps_;
  std::size_t steps_begun_ = 0;
  bool wants_ticks_ = false;
  bool is_showing_ = false;
  std::string last_logged_;
  Stopwatch since_start_;
  Stopwatch since_line_;
  std::jthread ticker_;  // last, so that it has ended before the rest goes
};

Display& display() {
  static Display one;
  return one;
}

}  // namespace

void note(std::string_view text) { display().note(printable(text)); }

void warn(std::string_view text) {
  static std::mutex mutex;
  static std::set<std::string> said;
  const std::scoped_lock lock(mutex);
  if (said.emplace(text).second) note(std::string("warning: ").append(text));
}

void status(std::string_view text) { display().set_status(text); }

void show_slow_steps() { display().allow_ticks(); }

Step::Step(std::string text) : number_(display().begin_step(std::move(text))) {}

Step::~Step() { display().end_step(number_); }

}  // namespace reprobox::progress

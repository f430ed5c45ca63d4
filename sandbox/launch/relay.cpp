#include "sandbox/launch/relay.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "sandbox/base/error.hpp"

namespace reprobox::sandbox {

InputRelay::InputRelay(Fd to_command, const Job& job) : to_command_(std::move(to_command)) {
  if (job.spec.input) file_ = open_file(*job.spec.input, O_RDONLY);
  if (file_ || job.wiring != Wiring::terminal) {
    spare_reader_ = open_file(fmt::format("/proc/self/fd/{}", to_command_.get()), O_RDONLY | O_NONBLOCK);
    return;
  }
  termios modes{};
  check(::tcgetattr(STDIN_FILENO, &modes), "read the terminal's modes");
  saved_modes_ = modes;
  ::cfmakeraw(&modes);
  check(::tcsetattr(STDIN_FILENO, TCSADRAIN, &modes), "take over the terminal");
  step(false);
}

InputRelay::~InputRelay() {
  if (saved_modes_) ::tcsetattr(STDIN_FILENO, TCSADRAIN, &*saved_modes_);
}

int InputRelay::source() const { return file_ ? file_.get() : STDIN_FILENO; }

pollfd InputRelay::waits_for() const {
  if (!to_command_) return {-1, 0, 0};
  return pending_.empty() ? pollfd{source(), POLLIN, 0} : pollfd{to_command_.get(), POLLOUT, 0};
}

void InputRelay::step(bool ready) {
  winsize size{};
  if (saved_modes_ && ::ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    ::ioctl(to_command_.get(), TIOCSWINSZ, &size);  // only a change sends SIGWINCH
  }
  if (!ready) return;
  ssize_t count = 0;
  if (pending_.empty()) {
    pending_.resize(16 * kibibyte);
    count = ::read(source(), pending_.data(), pending_.size());
    pending_.resize(std::max<ssize_t>(count, 0));
  } else {
    count = ::write(to_command_.get(), pending_.data(), pending_.size());
    pending_.erase(0, std::max<ssize_t>(count, 0));
  }
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) to_command_.reset();
}

}  // namespace reprobox::sandbox

#include <sys/ioctl.h>
#include <unistd.h>

#include "images/vm/guest_job.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images {

JoinedStreams::JoinedStreams(const sandbox::Spec& spec) {
  if (!spec.interactive) return;
  call.relays_input = true;
  call.out = [](std::string_view bytes) { write_all(STDOUT_FILENO, bytes); };
  call.err = [](std::string_view bytes) { write_all(STDERR_FILENO, bytes); };
  redirections = "<&3";
  if (::isatty(STDIN_FILENO) == 0 || ::isatty(STDOUT_FILENO) == 0) return;

  winsize size{};
  if (::ioctl(STDIN_FILENO, TIOCGWINSZ, &size) < 0 || size.ws_col == 0) size = {.ws_row = 24, .ws_col = 80};
  call.on_terminal = true;
  call.script = fmt::format("exec 7<>/dev/hvc0; stty rows {} cols {} <&7\n", size.ws_row, size.ws_col);
  redirections = "<&7 >&7 2>&7 7<&-";
  termios modes{};
  check(::tcgetattr(STDIN_FILENO, &modes), "read the terminal's modes");
  saved_modes_ = modes;
  ::cfmakeraw(&modes);
  check(::tcsetattr(STDIN_FILENO, TCSADRAIN, &modes), "take over the terminal");
}

JoinedStreams::~JoinedStreams() {
  if (saved_modes_) ::tcsetattr(STDIN_FILENO, TCSADRAIN, &*saved_modes_);
}

}  // namespace reprobox::images

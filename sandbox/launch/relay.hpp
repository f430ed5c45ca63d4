// Passes input on to a command, which never holds the user's own terminal or files.
#pragma once

#include <poll.h>
#include <termios.h>

#include <optional>
#include <string>

#include "sandbox/base/fd.hpp"
#include "sandbox/init/job.hpp"

namespace reprobox::sandbox {

class InputRelay {
 public:
  // With Wiring::terminal the user's terminal is raw for as long as this lives.
  // It reads Spec::input, or else reprobox's own input.
  InputRelay(Fd to_command, const Job& job);
  InputRelay(const InputRelay&) = delete;
  InputRelay& operator=(const InputRelay&) = delete;
  ~InputRelay();

  pollfd waits_for() const;
  // Call it after every poll, and a few times a second so that the window's size is followed.
  void step(bool ready);

 private:
  int source() const;

  Fd file_;
  Fd to_command_;
  Fd spare_reader_;  // keeps a write from raising SIGPIPE
  std::optional<termios> saved_modes_;
  std::string pending_;
};

}  // namespace reprobox::sandbox

// Ctrl-C, SIGTERM and SIGHUP ask reprobox to stop, so that it can clean up and save its trials first.
#pragma once

#include <string>
#include <thread>

#include "sandbox/base/units.hpp"

namespace reprobox::interrupt {

// After this the first signal is only noted. A second one ends the process.
void catch_signals();

// The signal that arrived, or 0.
int received();

// Becomes readable, and stays so, once a signal has arrived: poll it beside whatever you wait for.
// It is -1, which poll ignores, before catch_signals().
int descriptor();

// Throws Fault::interrupt once a signal has arrived.
void stop_if_asked();

// While it lives, the end of `time` stops the work as a signal would, with `reason` as the error. received() stays 0,
// and work can go on once it is gone. There is one at a time.
class Deadline {
 public:
  Deadline(Seconds time, std::string reason);
  ~Deadline();
  Deadline(const Deadline&) = delete;
  Deadline& operator=(const Deadline&) = delete;

 private:
  std::string reason_;
  std::jthread timer_;
};

}  // namespace reprobox::interrupt

// A host program that keeps running while we talk to it.
#pragma once

#include <csignal>
#include <memory>
#include <optional>
#include <string_view>

#include "images/client/client.hpp"
#include "sandbox/base/fd.hpp"

namespace reprobox::images {

// It has a session of its own, so Ctrl-C does not reach it. It is killed when this object goes, and gets
// `signal_if_orphaned` when the thread that started it ends. Whatever it started ends with it.
class Child {
 public:
  // Uses the call's command, variables and folder. Without `input`, the program reads what send() writes.
  explicit Child(const Call& call, Fd input = {}, int signal_if_orphaned = SIGKILL);
  ~Child();

  // False once the program has stopped reading.
  bool send(std::string_view bytes);
  void close_input();
  // To poll and read.
  int out() const;
  int err() const;

  // To its whole process group.
  void signal(int number);
  // The exit status, or minus the signal; nothing while it runs.
  std::optional<int> status();
  int wait();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace reprobox::images

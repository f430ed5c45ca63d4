// The way into the sandbox: a Spec in, an Outcome out.
#pragma once

#include <functional>
#include <memory>

#include "sandbox/base/files.hpp"
#include "sandbox/spec/outcome.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

// Every main() that uses a Launcher calls this first. In a process that was started as a launcher it never returns.
void serve_if_launcher(int argc, char** argv);

// How this host makes the writes of Mode::throw_away vanish.
enum class ThrowAway {
  overlays,  // every file system gets one
  copy,      // the command runs in a copy of its folder, and other writes are refused
  none,      // such a command does not run
};

class Launcher {
 public:
  // `make_scratch` gives a folder on a local disk, for writes that memory cannot take. Without it /var/tmp is used.
  explicit Launcher(std::function<TemporaryFolder()> make_scratch = {});
  ~Launcher();

  // Starts to build a sandbox for a Spec like this one, so that other work can go on meanwhile. It is never needed.
  void prepare(const Spec& spec);

  // Runs the command to its end. Any number of threads may call it at once. A sandbox that cannot be made is
  // Kind::error. Ctrl-C ends the command and throws Fault::interrupt.
  Outcome run(const Spec& spec);

  // Found by trying, once.
  ThrowAway throw_away();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace reprobox::sandbox

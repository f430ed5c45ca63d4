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

// A place where commands run: this host's kernel, or a virtual machine.
class Backend {
 public:
  virtual ~Backend() = default;
  // As Launcher::run, but it may throw its errors.
  virtual Outcome run(const Spec& spec) = 0;
};

class Launcher {
 public:
  // `make_scratch` gives a folder on a local disk, for writes that memory cannot take. Without it /var/tmp is used.
  // `machines` runs each Spec that has a `machine`.
  explicit Launcher(std::function<TemporaryFolder()> make_scratch = {}, std::unique_ptr<Backend> machines = {});
  ~Launcher();

  // Starts to build a sandbox for a Spec like this one, so that other work can go on meanwhile. It is never needed.
  void prepare(const Spec& spec);

  // Runs the command to its end. Any number of threads may call it at once. A sandbox that cannot be made is
  // Kind::error. Ctrl-C ends the command and throws Fault::interrupt.
  Outcome run(const Spec& spec);

  // Found by trying, once.
  ThrowAway throw_away();

 private:
  struct ThisKernel;
  Backend& backend_for(const Spec& spec);

  std::unique_ptr<ThisKernel> this_kernel_;
  std::unique_ptr<Backend> machines_;
};

}  // namespace reprobox::sandbox

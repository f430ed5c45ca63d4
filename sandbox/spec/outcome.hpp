// What happened to one command.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sandbox/base/json.hpp"
#include "sandbox/base/text.hpp"
#include "sandbox/base/units.hpp"
#include "sandbox/spec/activity.hpp"
#include "sandbox/spec/missing.hpp"

namespace reprobox::sandbox {

enum class Kind {
  pass,
  fail,   // a non-zero exit; a command that cannot be executed exits 126 or 127, as in a shell
  crash,  // the first process died of a signal or, when watched, exited non-zero after any process crashed
  timeout,
  panic,          // of a virtual machine's kernel, whose last words are in Outcome::err
  out_of_memory,  // it failed after a virtual machine's kernel had killed one of its processes for that
  error,          // the sandbox could not be made, and the command never started
};

struct Frame {
  std::string function;  // demangled; empty if unknown
  std::string module;    // libc.so.6
  std::string path;      // the module's path inside the root
  std::string file;      // with `line`, only where there is debug information
  int line = 0;
};

struct Outcome {
  Kind kind = Kind::error;
  std::optional<int> exit;            // of the first process, if it exited
  std::optional<std::string> signal;  // SIGABRT
  Seconds duration{};
  // It exited with an error and left no sign of another process, so no crash hides behind its status.
  bool failed_alone = false;

  // Each stream keeps its first and last 64 KiB. In JSON they are "stdout" and "stderr".
  std::string out;
  std::string err;
  bool truncated = false;
  std::string out_sha256;  // of all of stdout
  Strings matched;         // those of Spec::patterns that either stream matched

  std::string process;        // the program that crashed
  std::vector<Frame> frames;  // innermost first
  std::optional<Activity> activity;

  std::string error;             // for Kind::error
  std::string remedy;            // the same that `doctor` gives
  bool unsupported = false;      // the error is that this host lacks what the Spec needs
  bool impossible = false;       // the error is that no host could run the Spec, as with a sysctl that its kernel lacks
  std::vector<Missing> missing;  // protections and settings that this host did not allow
};

REPROBOX_DECLARE_JSON(Frame);
REPROBOX_DECLARE_JSON(Outcome);

// Throws a machine fault, or Unsupported, if the sandbox could not be made.
void require_started(const Outcome& outcome);

std::string kind_name(Kind kind);
std::string signal_name(int number);
// Reads "SIGABRT", "abrt" and "6".
std::optional<int> signal_number(std::string_view name);

}  // namespace reprobox::sandbox

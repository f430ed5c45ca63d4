// How one trial failed.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/base/text.hpp"

namespace reprobox {

// The step of a trial that failed: the build of a source package, the manifest's `setup`, or the script.
enum class Phase { build, setup, script };

struct FailedTest {
  std::string name;
  std::string type;
  std::string message;

  bool operator==(const FailedTest&) const = default;
};

struct Failure {
  Phase phase = Phase::script;
  bool timed_out = false;
  std::optional<std::string> signal;  // SIGABRT
  std::optional<int> exit;
  bool is_slowdown = false;  // it exited 0, but took too long

  // What the program itself said; empty where nothing of the kind was recognised.
  std::string type;     // ValueError
  std::string message;  // pool size must be positive
  std::string place;    // app.py:12
  std::vector<FailedTest> tests;

  std::string summary;  // the error in one line, without colour codes
  Strings excerpt;      // the few lines of output that show it best

  bool operator==(const Failure&) const = default;
};

// Trials that failed with one error.
struct FailureGroup {
  std::string summary;
  std::size_t trials = 0;

  bool operator==(const FailureGroup&) const = default;
};

}  // namespace reprobox

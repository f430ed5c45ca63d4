// Runs the user's command on this machine and sees what it uses.
#pragma once

#include <set>
#include <string>

#include "runner/model/environment.hpp"
#include "sandbox/base/files.hpp"
#include "sandbox/launch/launcher.hpp"

namespace reprobox::capture {

constexpr Seconds usual_capture_timeout{600};

struct Invocation {
  Strings command;
  fs::path folder;  // free of links
  Variables variables;
  Seconds timeout{};

  // Empty if unset.
  std::string variable(const std::string& name) const { return variables.contains(name) ? variables.at(name) : ""; }
};

// What further runs showed of the variables that are not known to be harmless.
struct VariableTest {
  // Why the others were not all shown to have no effect.
  enum class Obstacle { none, unconfined, varies, too_many_runs };

  std::set<std::string> needed;
  Obstacle obstacle = Obstacle::none;
};

struct Observation {
  Invocation invocation;
  sandbox::Outcome outcome;  // without its activity
  sandbox::Activity activity;
  bool traced = true;  // otherwise the activity is a guess, which knows nothing of Python's imports
  VariableTest variable_test;
};

// The file that a shell would run for `name`, or an empty path.
fs::path find_command(const Invocation& invocation, const std::string& name);

// A command that does not exist is an input fault.
Observation observe(sandbox::Launcher& launcher, const Invocation& invocation);

}  // namespace reprobox::capture

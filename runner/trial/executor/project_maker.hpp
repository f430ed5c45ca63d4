// Trials of a project: in its own folder on this machine, with a side's files and packages, and writes that vanish.
#pragma once

#include <map>
#include <mutex>

#include "images/build/builder.hpp"
#include "runner/model/trial.hpp"
#include "runner/trial/executor/installation.hpp"
#include "runner/trial/executor/setup_failure.hpp"
#include "runner/trial/executor/work_folder.hpp"

namespace reprobox {

// The source package that stands for the project among a side's pip packages. Its build tools are the project's, and
// its wheel holds nothing but those. Of all packages, the project's `setup` uses this one alone.
constexpr std::string_view build_tools_file = "build-tools.tar";

// Any thread may use it.
class ProjectMaker {
 public:
  ProjectMaker(images::Builder& builder, const Manifest& manifest);

  // Adds the command, variables, files and packages to a Spec in Mode::throw_away.
  void fill(const Trial& trial, sandbox::Spec& spec);

  // Whether the trial's environment has this program in its `bin`.
  bool installs(const Trial& trial, const std::string& program);

  // Runs the trial's `setup`, a Python script, on its files alone, and gives the folder that it filled. The script's
  // arguments are `task`, that folder, and the project's path without its first slash. Throws SetupFailure.
  fs::path run_setup(const Trial& trial, const std::string& task);

 private:
  images::Builder& builder_;
  WorkFolder folder_;
  Installations installations_;
  std::mutex mutex_;
  std::map<std::string, SetupFailure> failures_;  // by the hash of the recipe
};

// The variables that an environment sets or unsets, over `variables`.
Variables with_variables_of(const Environment& environment, Variables variables);
Strings assignments_of(const Variables& variables);

}  // namespace reprobox

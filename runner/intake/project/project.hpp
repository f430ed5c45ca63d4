// The two sides of `reprobox bisect --good SIDE -- COMMAND`, from the project in the current folder.
#pragma once

#include "runner/intake/project/project_build.hpp"
#include "runner/intake/project/side_plan.hpp"
#include "runner/trial/executor/resources.hpp"

namespace reprobox::project {

struct Wishes {
  std::optional<std::string> bad;
  Strings with;  // more pip lines for both sides
  Strings command;
  Variables shell;
};

class Project {
 public:
  // Reads the folder and the bad side, and writes to the store alone.
  Project(Resources& resources, Wishes wishes);

  // Both sides with their pins, to be run on this machine's own system. Says what each is.
  Source against(const std::string& good);
  Source against_day(const std::string& day);
  // The day from which to step back.
  std::string bad_day() const;

 private:
  Source compared_with(SideChoice good_choice);
  void complete(SidePlan& side, const SidePlan& other);
  BuildChoices build_choices(const SidePlan& good, const SidePlan& bad) const;
  Strings pip_specs(const SidePlan& side, const std::string& own_name) const;
  images::Pins pins_of(const SidePlan& side, images::Request& request) const;
  Environment environment_of(const SidePlan& side) const;
  void require_program(const Source& source, bool has_packages);

  Resources& resources_;
  Wishes wishes_;
  fs::path folder_;
  std::string script_;  // with inline metadata
  Trees trees_;
  SideChoice bad_;
  ProjectMaker maker_;
};

}  // namespace reprobox::project

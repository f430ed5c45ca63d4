// How a side gets the project itself. Its build tools must be pinned and searched like those of any source package, but
// its sources are files, whose commits are searched. So a source package with no sources stands for it among the pip
// packages and brings the tools, and the side's `setup` builds the files with them.
#pragma once

#include "images/build/builder.hpp"
#include "runner/intake/project/description.hpp"
#include "runner/trial/executor/project_maker.hpp"

namespace reprobox::project {

// These are the same on both sides, so that they are no difference.
struct BuildChoices {
  std::string name;
  std::string version;
  bool editable = true;
  bool may_not_build = false;
};

// The pip line for the package that stands for the project.
std::string stand_in_spec(images::Store& store, const BuildChoices& choices, const Strings& build_requires);
// `tools` serves only to describe a project.
std::string setup_script(const BuildChoices& choices, const Strings& tools = {});

// Completes a dynamic description by running the project's build backend, confined as a trial is. `request` has the
// side's system and day, and `environment` its files and variables. Throws an environment fault if that fails.
void ask_build_backend(images::Builder& builder, ProjectMaker& maker, const images::Request& request,
                       Environment environment, const std::string& version, Description& description);

}  // namespace reprobox::project

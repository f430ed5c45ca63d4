// What a build may ask git about a project's folder, as setuptools-scm does for the version and the list of files.
// The repository itself is never packed: its history and its settings may hold secrets.
#pragma once

#include <map>
#include <string>

#include "sandbox/base/files.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::images::pip {

// Files to add to the packed project, by name; none unless its build uses git and git tracks the folder.
// inside_build.py makes a repository from them. `packed` names the project's files that are packed.
std::map<std::string, std::string> checkout_notes(const fs::path& folder, const fs::path& project,
                                                  const Strings& packed);

}  // namespace reprobox::images::pip

// What a project's files say that it needs.
#pragma once

#include <map>

#include "runner/intake/project/trees.hpp"

namespace reprobox::project {

// A line for pip, and where it was written.
struct Line {
  std::string text;
  std::string place;  // requirements.txt:3
};

struct Description {
  Strings files;  // those that it was read from; none if this is no Python or conda project
  std::string requires_python;

  std::string name;  // in its normal form
  std::string version;
  bool is_package = false;     // it is installed beside what it needs
  bool may_not_build = false;  // nothing says that it is meant to be installed
  bool is_dynamic = false;     // only its build backend can tell the rest
  Strings build_requires;

  Strings dependencies;
  std::map<std::string, Strings> extras;
  Strings wanted_extras;    // beside the usual ones
  std::vector<Line> lines;  // from dependency groups and requirements files
  std::string conda_file;

  // All that its tests would be run with.
  std::vector<Line> requirements() const;
};

// `script`, unless empty, names a file with inline metadata, which then is all that counts.
Description describe(const Tree& tree, const std::string& script);

// The first word of the command that names such a file.
std::string script_with_metadata(const fs::path& folder, const Strings& command);

// Takes in what project_setup.py has found out.
void add_built_metadata(const Json& metadata, Description& description);

}  // namespace reprobox::project

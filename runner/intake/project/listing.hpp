// The exact packages of a side: those of an environment, a lock file, a package list or an install log.
#pragma once

#include <optional>

#include "sandbox/base/files.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::project {

struct Listing {
  Strings pip;
  Strings conda;
  bool is_whole = true;     // nothing is to be added, not even what these packages ask for
  std::string python;       // "3.10.13" or "3.10", if it tells
  fs::path interpreter;     // of a virtual environment
  std::string day;          // on which it was made, as far as can be told
  bool has_a_copy = false;  // of the project, which is otherwise installed as editable
};

bool is_virtual_environment(const fs::path& folder);
bool is_conda_environment(const fs::path& folder);

// Runs nothing in it. `project` is left out.
Listing read_environment(const fs::path& folder, const fs::path& project);

// Nothing if the text lists no package. `file` is where it lies or lay, from the project's folder.
std::optional<Listing> read_listing(const fs::path& file, const std::string& text);

}  // namespace reprobox::project

// A project's requirements files. They are read from a Tree, since those of a commit lie in no folder.
#pragma once

#include "runner/intake/project/description.hpp"

namespace reprobox::project {

// Adds the lines of those that its tests would need, and of the files that they name.
void read_requirement_files(const Tree& tree, Description& description);

// Adds one line of such a file. A line that installs the project itself only chooses its extras.
void add_requirement_line(const Tree& tree, const fs::path& file, const Line& line, Description& description);

}  // namespace reprobox::project

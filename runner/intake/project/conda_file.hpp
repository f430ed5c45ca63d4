// A project's environment.yml.
#pragma once

#include "images/build/builder.hpp"
#include "runner/intake/project/description.hpp"

namespace reprobox::project {

// Gives its channels and conda specs, and adds the lines of its `pip` list to the description.
Strings read_conda_file(images::Builder& builder, const Tree& tree, Description& description);

}  // namespace reprobox::project

// The order in which pip installs, which decides whose file stays where two packages hold the same path.
#pragma once

#include "images/pins/pins.hpp"

namespace reprobox::images::pip {

// The name that one of a package's `depends` starts with.
std::string needed_name(const std::string& dependency);

Packages in_install_order(const Packages& packages);

}  // namespace reprobox::images::pip

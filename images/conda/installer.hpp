// Turns stored package files into layers. It needs no client and no network.
#pragma once

#include "images/manager/manager.hpp"

namespace reprobox::images::conda {

// Adds a layer for each package, then what their post-link and activation scripts do.
void install_packages(Context& context, const Packages& packages, Image& image);

// The names of the packages that hold these files, in the order of the files.
Strings owners_of(Context& context, const Packages& packages, const Image& beneath, const Strings& paths);

}  // namespace reprobox::images::conda

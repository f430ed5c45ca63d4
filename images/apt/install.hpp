// Turns .deb files into layers. Every maintainer script runs in the sandbox, without a network.
#pragma once

#include "images/apt/release.hpp"
#include "images/manager/manager.hpp"

namespace reprobox::images {

// Fills an empty layer with a whole system. `image` gives its architecture and variables, and has no layers yet.
void install_base(const Packages& packages, const DebianRelease& release, const Image& image, Context& context,
                  const fs::path& layer);

// Fills an empty layer with what installing the packages on `image` changes.
void install_on_top(const Packages& packages, const Image& image, Context& context, const fs::path& layer);

}  // namespace reprobox::images

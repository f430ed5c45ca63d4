// The steps of an install that run packages' own code, all in the sandbox and with no network.
#pragma once

#include <vector>

#include "images/manager/manager.hpp"
#include "images/merge/merge.hpp"

namespace reprobox::images::conda {

// Writes the .pyc files of a layer that is being made. Sources that do not compile are left as they are.
void compile_python(Context& context, const Image& python, const fs::path& layer, const std::string& site_packages);

// Adds a layer with what they write, if there are any. `layers` are those of `packages`, in the same order.
void run_post_link_scripts(Context& context, const Packages& packages, const std::vector<PackageLayer>& layers,
                           Image& image);

// Adds the variables that `conda activate` would set.
void activate(Context& context, const std::vector<PackageLayer>& layers, Image& image);

}  // namespace reprobox::images::conda

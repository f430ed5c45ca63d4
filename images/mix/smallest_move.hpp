// Meeting some specs in a side while moving as little else as possible.
#pragma once

#include <string>

#include "images/build/builder.hpp"

namespace reprobox::images {

// Changes that manager's packages alone. Whatever used a package that the specs name goes on using it: a solver may
// install OpenBLAS and move its users to MKL, which would be no test of it. Where that cannot be, or the specs cannot
// be met, it is an environment fault. What has to move keeps within `limits`, which are specs too.
Pins smallest_move(Builder& builder, const Pins& pins, const std::string& manager, const Strings& specs,
                   const Strings& limits = {});

}  // namespace reprobox::images

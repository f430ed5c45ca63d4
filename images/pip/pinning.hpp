// Edits a list of specs as its owner would to hold a package at one release.
#pragma once

#include "images/manager/manager.hpp"

namespace reprobox::images::pip {

// In its normal form; empty for an option. A file with no name before it is known by its file name.
std::string project_named_in(std::string_view spec);

// Whatever else limits that package goes, and the extras that were asked of it stay.
Strings with_pin(const Strings& specs, const Pin& pin);

}  // namespace reprobox::images::pip

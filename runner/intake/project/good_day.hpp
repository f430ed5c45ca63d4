// `--good auto`: steps back through the calendar until the command passes.
#pragma once

#include <functional>

#include "runner/intake/project/project.hpp"

namespace reprobox::project {

// Runs the good side of a source once, and gives nothing if it passed, or else its error in a line.
using TryGoodSide = std::function<std::optional<std::string>(Source&)>;

// The project against the first day that passes. If none does, that is an environment fault.
Source against_a_good_day(Project& project, const TryGoodSide& error_of);

}  // namespace reprobox::project

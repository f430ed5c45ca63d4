// The packages that a failure points at.
#pragma once

#include "images/build/builder.hpp"
#include "runner/model/priors.hpp"
#include "runner/model/record.hpp"

namespace reprobox {

// Innermost first: the files of the backtrace, then those that the end of the output names.
Strings paths_in_failure(const sandbox::Outcome& outcome);

// The owners of those files are implicated, the likeliest first. None is where both sides have the same packages.
Clues clues_in(const Record& record, images::Builder& builder);

}  // namespace reprobox

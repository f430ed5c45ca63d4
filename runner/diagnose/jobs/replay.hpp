// Whether a record that was run again ended as it did then.
#pragma once

#include "runner/formats/record/record.hpp"

namespace reprobox::investigate {

// Nothing unless both have an outcome.
std::optional<Replay> compare_outcomes(const Record& again, const Record& first);

}  // namespace reprobox::investigate

// Whether a record that was run again ended as it did then.
#pragma once

#include "runner/model/record.hpp"

namespace reprobox::jobs {

// Nothing unless both have an outcome.
std::optional<Replay> compare_outcomes(const Record& again, const Record& first);

}  // namespace reprobox::jobs

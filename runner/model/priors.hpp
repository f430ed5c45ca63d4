// How likely a delta is to be the cause before anything has run. It orders the search and decides nothing.
#pragma once

#include "runner/model/delta.hpp"

namespace reprobox {

// `implicated` holds the ids of the packages in the backtrace, and `output` is what the failing run printed.
double prior_of(const Delta& delta, const DeltaIds& implicated, std::string_view output);

}  // namespace reprobox

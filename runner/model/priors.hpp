// How likely a delta is to be the cause before anything has run. It orders the search and decides nothing.
#pragma once

#include "runner/model/delta.hpp"

namespace reprobox {

// What the failing run points to.
struct Clues {
  DeltaIds implicated;  // the packages in the backtrace
  DeltaIds called;      // those that they depend on, and so may have called in a way that no longer works
  std::string output;
};

std::vector<double> priors_of(const Deltas& deltas, const Clues& clues);

// Whether the numbers of two releases admit that one may break the other's users: 1.9 and 2.0, or 0.27 and 0.28.
bool is_breaking_step(const std::string& version, const std::string& other);

}  // namespace reprobox

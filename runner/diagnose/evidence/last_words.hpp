// What a failing script said of its failure, apart from what is said of every failure.
#pragma once

#include "sandbox/spec/outcome.hpp"

namespace reprobox::evidence {

// Without the closing lines of make, ninja, ctest and unittest, unless there is nothing else.
std::string without_footer(const std::string& err);

// The line that tells this failure from another: the last of stderr, less footers and the loader's warnings, or else
// pytest's last error. It may be empty.
std::string last_words(const sandbox::Outcome& outcome);

// Numbers and paths change from run to run and from side to side. They become <n> and <path>.
std::string mask_numbers_and_paths(std::string line);

}  // namespace reprobox::evidence

// Runs trials on this machine.
#pragma once

#include "images/build/builder.hpp"
#include "runner/trial/executor/executor.hpp"

namespace reprobox {

// Runs `jobs` trials at once. Throws if a grant is missing.
std::unique_ptr<Executor> make_local_executor(images::Builder& builder, const Conditions& conditions, std::size_t jobs);

}  // namespace reprobox

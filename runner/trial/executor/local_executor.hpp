// Runs trials on this machine.
#pragma once

#include "images/build/builder.hpp"
#include "runner/formats/record/record.hpp"
#include "runner/trial/executor/trial.hpp"

namespace reprobox {

// For the trials of this record's manifest, `jobs` at once. Throws if a grant is missing.
std::unique_ptr<Executor> make_local_executor(images::Builder& builder, const Record& record, std::size_t jobs);

}  // namespace reprobox

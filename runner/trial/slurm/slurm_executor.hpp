// Runs trials on a cluster, through srun.
#pragma once

#include "images/build/builder.hpp"
#include "runner/trial/executor/executor.hpp"

namespace reprobox {

// For the trials of the record's manifest, `jobs` at once. Without `jobs` it fills the allocation that it runs in.
// Throws if Slurm or a grant is missing. Workers start with the first trial, and stay until the executor goes.
std::unique_ptr<Executor> make_slurm_executor(images::Builder& builder, const Conditions& conditions,
                                              std::optional<std::size_t> jobs);

}  // namespace reprobox

// Where workers are to run: the srun options for each, from Slurm's variables.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runner/model/environment.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::slurm {

// A place for one worker. A worker that is lost is started again in the same reservation.
struct Reservation {
  Strings options;                                              // for srun
  std::map<std::string, std::optional<std::string>> variables;  // laid over srun's; nothing means unset
  std::size_t slots = 1;                                        // trials at once
};

// Inside an allocation: one step on each node, with a slot for each task's worth of its CPUs, and `jobs` slots at most.
// Outside: `jobs` jobs of one task, so that each starts work as soon as Slurm finds room for it.
std::vector<Reservation> plan_reservations(const Variables& variables, std::optional<std::size_t> jobs,
                                           const Strings& job_options);

}  // namespace reprobox::slurm

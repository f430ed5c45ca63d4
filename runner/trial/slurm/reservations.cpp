#include "runner/trial/slurm/reservations.hpp"

#include <algorithm>

#include "sandbox/base/error.hpp"

namespace reprobox::slurm {
namespace {

constexpr std::size_t default_jobs = 4;
constexpr std::size_t most_nodes = 100'000;

std::string value_in(const Variables& variables, const std::string& name) {
  return variables.contains(name) ? variables.at(name) : "";
}

// "72(x2),36" is 72, 72 and 36.
std::vector<std::size_t> cpus_by_node(const std::string& text) {
  std::vector<std::size_t> cpus;
  for (const std::string& group : split(text, ",")) {
    const Strings numbers = split(group, "(x)");
    const std::uint64_t count = numbers.empty() ? 0 : parse_number(numbers[0]).value_or(0);
    const std::uint64_t nodes = numbers.size() > 1 ? parse_number(numbers[1]).value_or(0) : 1;
    if (count == 0 || nodes == 0 || nodes > most_nodes) return {};
    cpus.insert(cpus.end(), nodes, count);
  }
  return cpus;
}

void refuse_stream_options(const Strings& options) {
  for (const std::string& option : options) {
    for (const char* start : {"--output", "-o", "--input", "-i", "--label", "-l", "--unbuffered", "-u", "--pty"}) {
      if (!option.starts_with(start)) continue;
      throw Error(Fault::input, fmt::format("the srun option {} would change the streams that workers talk on", option),
                  "Take it out of REPROBOX_SLURM_OPTIONS or slurm_options.");
    }
  }
}

Reservation one_task() {
  Reservation reservation{{"--job-name=reprobox", "--nodes=1", "--ntasks=1", "--mpi=none", "--chdir=/"}};
  // These would redirect or decorate the streams that the worker talks on, or ask for more tasks.
  for (const char* name :
       {"SLURM_LABELIO", "SLURM_UNBUFFEREDIO", "SLURM_STDINMODE", "SLURM_STDOUTMODE", "SLURM_STDERRMODE", "SRUN_INPUT",
        "SRUN_OUTPUT", "SRUN_ERROR", "SLURM_NTASKS_PER_NODE", "SLURM_NTASKS_PER_GPU"}) {
    reservation.variables[name] = std::nullopt;
  }
  return reservation;
}

// The step takes all that the job has on its node. It overlaps, since the user's own shell is often a step too.
Reservation step_on(std::size_t node, std::size_t slots) {
  Reservation reservation = one_task();
  reservation.slots = slots;
  reservation.options.insert(reservation.options.end(),
                             {fmt::format("--relative={}", node), "--overlap", "--cpu-bind=none"});
  // These would narrow the step, or name its nodes, which --relative does not allow.
  for (const char* name : {"SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_EXACT",
                           "SLURM_HOSTFILE", "SLURM_DISTRIBUTION", "SLURM_ARBITRARY_NODELIST"}) {
    reservation.variables[name] = std::nullopt;
  }
  return reservation;
}

std::vector<Reservation> reservations_in_allocation(const Variables& variables, std::optional<std::size_t> jobs) {
  const std::string listing = value_in(variables, "SLURM_JOB_CPUS_PER_NODE");
  const std::vector<std::size_t> cpus = cpus_by_node(listing);
  if (cpus.empty()) {
    throw Error(Fault::machine, fmt::format("SLURM_JOB_ID is set, but SLURM_JOB_CPUS_PER_NODE is `{}`", listing),
                "Run reprobox under salloc or sbatch, or unset SLURM_JOB_ID so that it asks for jobs of its own.");
  }
  const std::size_t per_trial =
      std::max<std::size_t>(1, parse_number(value_in(variables, "SLURM_CPUS_PER_TASK")).value_or(1));
  std::size_t left = jobs.value_or(SIZE_MAX);
  std::vector<Reservation> reservations;
  // Nodes are filled one by one, since each that takes part must build the layers.
  for (std::size_t node = 0; node < cpus.size() && left > 0; ++node) {
    reservations.push_back(step_on(node, std::clamp<std::size_t>(cpus[node] / per_trial, 1, left)));
    left -= reservations.back().slots;
  }
  return reservations;
}

}  // namespace

std::vector<Reservation> plan_reservations(const Variables& variables, std::optional<std::size_t> jobs,
                                           const Strings& job_options) {
  if (!value_in(variables, "SLURM_JOB_ID").empty()) return reservations_in_allocation(variables, jobs);
  refuse_stream_options(job_options);
  Reservation reservation = one_task();
  reservation.options.insert(reservation.options.begin(), job_options.begin(), job_options.end());
  reservation.variables["SLURM_JOBID"] = std::nullopt;  // srun takes this older name for an allocation too
  return {jobs.value_or(default_jobs), reservation};
}

}  // namespace reprobox::slurm

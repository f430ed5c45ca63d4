#include "runner/diagnose/jobs/trial_plan.hpp"

#include "runner/trial/executor/local_executor.hpp"
#include "runner/trial/slurm/slurm_executor.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::jobs {

TrialRunner make_runner(Resources& resources, const Record& record, const TrialPlan& plan) {
  if (plan.on_slurm && uses_machine(record.manifest)) {
    throw Error(Fault::input, "trials in a virtual machine cannot be sent to Slurm's nodes",
                "Leave --on out, and start reprobox itself with srun.");
  }
  const sandbox::Mode on_own_files = plan.in_place ? sandbox::Mode::in_place : sandbox::Mode::throw_away;
  const Conditions conditions{record.manifest, record.unconfined ? on_own_files : sandbox::Mode::sandbox, plan.input};
  return {plan.on_slurm ? make_slurm_executor(resources.builder(), conditions, plan.jobs)
                        : make_local_executor(resources.builder(), conditions, plan.jobs.value_or(1)),
          plan.budget};
}

}  // namespace reprobox::jobs

#include "runner/diagnose/jobs/bench.hpp"

#include "runner/trial/executor/local_executor.hpp"
#include "runner/trial/slurm/slurm_executor.hpp"

namespace reprobox::investigate {

Bench::Bench(Workspace& workspace, Record& record, const TrialPlan& plan, const Lessons& lessons)
    : executor(plan.on_slurm ? make_slurm_executor(workspace.builder(), record, plan.jobs)
                             : make_local_executor(workspace.builder(), record, plan.jobs.value_or(1))),
      lab(*executor, plan.budget),
      examiner(lab, record.manifest.expect, lessons),
      own(examiner, record) {}

}  // namespace reprobox::investigate

#include "runner/diagnose/bisect/bisector.hpp"
#include "runner/diagnose/jobs/bench.hpp"
#include "runner/diagnose/minimize/minimize.hpp"
#include "runner/model/wording.hpp"
#include "runner/trial/executor/spec_maker.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::investigate {
namespace {

Record new_record_of(const Manifest& manifest, const images::Lock& lock) {
  Record record = start_record("run", manifest);
  record.lock = lock;
  return record;
}

void require_failure(Reproduction& own) {
  own.seek_failure(std::nullopt);
  if (own.has_failed()) return;
  throw Error(Fault::input,
              fmt::format("--minimal needs a failure to keep, and {} did not show it", counted(own.runs(), "run")),
              "Pack it without --minimal.");
}

Minimized drop_unneeded(Workspace& workspace, Record record, const TrialPlan& plan) {
  Bench bench(workspace, record, plan);
  require_failure(bench.own);
  Minimized result = minimize(record, bench.examiner, workspace.builder());
  progress::note(result.dropped.empty() ? "Nothing could be dropped."
                                        : fmt::format("Dropped {}.", count_by_kind(result.dropped)));
  if (bench.lab.stopped()) progress::warn(*bench.lab.stopped() + ", so more might go");
  return result;
}

}  // namespace

Record smallest_record(Workspace& workspace, Record record, const TrialPlan& plan) {
  require_grants(record.manifest, workspace.builder().context().grants);
  workspace.pin_both_sides(record.manifest, record.lock);
  const Minimized smaller = drop_unneeded(workspace, new_record_of(record.manifest, *record.lock), plan);

  // Any earlier search no longer fits the smaller manifest.
  const Stopwatch clock;
  record = new_record_of(smaller.manifest, smaller.lock);
  Bench bench(workspace, record, {.jobs = plan.jobs, .on_slurm = plan.on_slurm});
  require_failure(bench.own);
  reprobox::bisect(record, bench.own, bench.examiner, workspace.builder(), workspace.shelf(),
                   {.always_explains = true});
  record.seconds = clock.elapsed();
  workspace.shelf().save(record);
  return record;
}

}  // namespace reprobox::investigate

#include "runner/diagnose/bisect/bisector.hpp"
#include "runner/diagnose/jobs/jobs.hpp"
#include "runner/diagnose/jobs/minimize.hpp"
#include "runner/formats/record/new_record.hpp"
#include "runner/model/wording.hpp"
#include "runner/trial/executor/spec_maker.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::jobs {
namespace {

Record new_record_of(const Manifest& manifest, const images::Lock& lock) {
  Record record = start_record("run", manifest);
  record.lock = lock;
  return record;
}

void require_failure(Reproduction& own) {
  own.seek_failure(std::nullopt);
  own.require_started();
  if (own.has_failed()) return;
  throw Error(Fault::input,
              fmt::format("--minimal needs a failure to keep, and {} did not show it", counted(own.count(), "run")),
              "Pack it without --minimal.");
}

Minimized drop_unneeded(Resources& resources, Record record, const TrialPlan& plan) {
  TrialRunner runner = make_runner(resources, record, plan);
  Judge judge(runner, record.manifest.expect);
  Reproduction own(judge, record);
  require_failure(own);
  Minimized result = minimize(record, judge, resources.builder());
  progress::note(result.dropped.empty() ? "Nothing could be dropped."
                                        : fmt::format("Dropped {}.", count_by_kind(result.dropped)));
  if (runner.stopped()) progress::warn(*runner.stopped() + ", so more might go");
  return result;
}

}  // namespace

Record smallest_record(Resources& resources, Record record, const TrialPlan& plan) {
  require_grants(record.manifest, resources.builder().context().grants);
  pin_both_sides(resources.builder(), record.manifest, record.lock);
  const Minimized smaller = drop_unneeded(resources, new_record_of(record.manifest, *record.lock), plan);

  // Any earlier search no longer fits the smaller manifest.
  const Stopwatch clock;
  record = new_record_of(smaller.manifest, smaller.lock);
  TrialRunner runner = make_runner(resources, record, {.jobs = plan.jobs, .on_slurm = plan.on_slurm});
  Judge judge(runner, record.manifest.expect);
  Reproduction own(judge, record);
  require_failure(own);
  reprobox::bisect(record, own, resources, {.always_explains = true, .runs_here = !plan.on_slurm});
  record.seconds = clock.elapsed();
  resources.records().save(record);
  return record;
}

}  // namespace reprobox::jobs

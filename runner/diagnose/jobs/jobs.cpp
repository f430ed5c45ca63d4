#include "runner/diagnose/jobs/jobs.hpp"

#include <algorithm>
#include <functional>

#include "runner/diagnose/jobs/crash_origin.hpp"
#include "runner/diagnose/jobs/nodes.hpp"
#include "runner/diagnose/jobs/replay.hpp"
#include "runner/diagnose/jobs/retries.hpp"
#include "runner/formats/record/new_record.hpp"
#include "runner/model/surroundings.hpp"
#include "runner/secrets/secrets.hpp"
#include "runner/trial/executor/spec_maker.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::jobs {
namespace {

using Work = std::function<void(Result&, Reproduction&)>;

bool is_unchanged_record(const Source& source) { return source.record && source.record->manifest == source.manifest; }

const Record* stopped_search(const Source& source) {
  const bool can_go_on =
      source.is_ours && is_unchanged_record(source) && source.record->bisect && source.record->bisect->stopped;
  return can_go_on ? &*source.record : nullptr;
}

// A failure that took many runs to show in a record gets five times as many to show again.
std::optional<std::size_t> tries_for(const Source& source) {
  if (!source.is_ours || !source.record->repeat || source.record->repeat->failures == 0) return std::nullopt;
  return std::max<std::size_t>(100, 5 * source.record->repeat->runs / source.record->repeat->failures);
}

void warn_of_doubtful_values(const Side& side) {
  for (const auto& [name, value] : entries_of(side.environment, DeltaKind::env)) {
    const std::string text = value_text(value);
    if (text == redacted) {
      progress::warn(fmt::format("{0} was hidden, and runs as {1}; --env {0}=VALUE gives it a value", name, redacted));
    } else if (contains(text, "$" + name) || contains(text, "${" + name)) {
      progress::warn(fmt::format("${} in `env` is not expanded: write the whole value", name));
    }
  }
}

// A search will need both sides, so their downloads go together. A plain run may pass, and never need the good one.
void pin_sides(images::Builder& builder, Record& record, bool needs_both) {
  if (record.unconfined && uses_machine(record.manifest)) {
    throw Error(Fault::input, "a virtual machine cannot run a command on this machine's own files",
                "`reprobox capture -o bug.yaml -- COMMAND` writes a manifest that it can run.");
  }
  if (record.unconfined) return;
  pin_own_side(builder, record.manifest, record.lock);
  if (!needs_both) return;
  pin_both_sides(builder, record.manifest, record.lock);
  if (record.lock->baseline) builder.prepare({&record.lock->own, &*record.lock->baseline});
}

void note_replay(Record& record, const Source& source, const Reproduction& own) {
  if (!is_unchanged_record(source)) return;
  record.replay = compare_outcomes(record, *source.record);
  // The runs that were refused might have shown the failure, or the crash behind an exit status.
  const bool cut_short = own.judge().runner().stopped() && own.may_hide_a_crash();
  if (cut_short && record.replay && !record.replay->matches) record.replay.reset();
}

// One job: what it is called in the record, and what it does once its trials can run.
struct Job {
  std::string command;
  bool needs_both_sides = false;
  const Record* earlier = nullptr;  // a stopped search that it goes on with
  Work work;
};

void run_trials(Result& result, Resources& resources, const Source& source, const TrialPlan& plan, const Job& job) {
  Record& record = result.record;
  require_grants(record.manifest, resources.builder().context().grants);
  if (!record.unconfined) warn_of_doubtful_values(record.manifest.own);
  pin_sides(resources.builder(), record, job.needs_both_sides || record.manifest.expect.compares());
  TrialRunner runner = make_runner(resources, record, plan);
  Judge judge(runner, record.manifest.expect,
              job.earlier != nullptr ? job.earlier->bisect->reference.get<Reference>() : Reference());
  Reproduction own(judge, record);
  if (job.earlier != nullptr) own.resume(*job.earlier);
  const auto note_where_they_ran = [&] {
    note_nodes(record, runner.nodes(), job.earlier);
    if (record.outcome) record.outcome->missing.assign(runner.missing().begin(), runner.missing().end());
  };
  try {
    job.work(result, own);
  } catch (...) {
    note_where_they_ran();
    throw;
  }
  note_where_they_ran();
  if (job.earlier == nullptr) note_replay(record, source, own);
  if (!record.outcome || !own.has_started()) return;
  if (record.replay && !record.replay->matches && job.command == "run") retry_replay(record, *source.record, runner);
  add_python_stack(record, runner);
  if (plan.memcheck) add_memcheck(record, runner, resources.builder());
  if (record.bisect) record.bisect->trials = runner.count();
  if (record.explore) record.explore->trials = runner.count();
}

Result recorded(Resources& resources, const Source& source, const TrialPlan& plan, const Job& job) {
  Result result{start_record(job.command, source.manifest)};
  Record& record = result.record;
  record.lock = source.lock;
  record.unconfined = source.unconfined;
  try {
    run_trials(result, resources, source, plan, job);
  } catch (const std::exception& thrown) {
    const Error& error = result.trouble.emplace(as_error(thrown));
    if (!record.outcome && (error.fault() == Fault::input || error.fault() == Fault::interrupt)) throw;
    const bool never_started =
        error.fault() == Fault::environment && record.failure && record.failure->phase != Phase::script;
    if (!record.outcome || never_started) record.outcome = {.error = error.what(), .remedy = error.remedy()};
  }
  record.seconds = plan.clock.elapsed();
  try {
    resources.records().save(record);
  } catch (const std::exception& thrown) {
    // The answer may have taken hours, so it is still shown.
    progress::warn("the record could not be saved");
    if (!result.trouble) result.trouble = as_error(thrown);
  }
  return result;
}

// Whether the two sides differ in anything that a setup or a package's build could see.
bool builds_differ(const Manifest& manifest) {
  const Side good = good_side(manifest);
  const auto setup_of = [](const Side& side) { return entries_of(side.environment, DeltaKind::setup); };
  return good.request != manifest.own.request || setup_of(good) != setup_of(manifest.own) ||
         entries_of(good.environment, DeltaKind::file) != entries_of(manifest.own.environment, DeltaKind::file);
}

void search_both_sides(Resources& resources, Record& record, const Reproduction& own, const SearchChoices& choices,
                       const Record* earlier = nullptr) {
  if (!builds_differ(record.manifest)) own.require_started();
  if (!record.unconfined) pin_both_sides(resources.builder(), record.manifest, record.lock);
  reprobox::bisect(record, own, resources, choices, earlier != nullptr ? &*earlier->bisect : nullptr);
}

}  // namespace

Result run(Resources& resources, const Source& source, const TrialPlan& plan, const RunChoices& choices) {
  const auto work = [&](Result& result, Reproduction& own) {
    Record& record = result.record;
    if (choices.repeat) record.repeat.emplace();
    own.repeat(choices.repeat.value_or(1));
    if (const auto& reason = own.judge().runner().stopped(); reason && !record.outcome)
      progress::warn("no run was judged: " + *reason);
    if (!record.failure && !own.measurement().empty()) progress::note("It takes " + own.measurement() + ".");
    result.cannot_tell = own.lacks_reference();
    // That the good side gives nothing to compare with is the search's to say, and takes no further trial.
    const bool has_nothing_to_compare = result.cannot_tell && !record.failure;
    if ((choices.search && record.failure) || has_nothing_to_compare) {
      search_both_sides(resources, record, own, choices.search.value_or(SearchChoices()));
    }
    own.require_started();
  };
  return recorded(resources, source, plan, {.command = "run", .work = work});
}

Result bisect(Resources& resources, const Source& source, const TrialPlan& plan, const BisectChoices& choices) {
  const Record* earlier = stopped_search(source);
  SearchChoices search = choices.search;
  if (earlier != nullptr) {
    progress::note("Going on from " + counted(earlier->bisect->log.size(), "earlier trial"));
    search.by_rate |= earlier->bisect->by_rate;
  }
  std::optional<std::string> good_moment;
  const auto work = [&](Result& result, Reproduction& own) {
    own.seek_failure(choices.tries ? choices.tries : tries_for(source));
    search_both_sides(resources, result.record, own, search, earlier);
    if (!plan.in_place) good_moment = retry_good_side(result.record, choices.good_time, own.judge().runner());
  };
  Result result = recorded(resources, source, plan, {"bisect", true, earlier, work});
  if (!good_moment || result.trouble) return result;

  progress::note(fmt::format("The good side fails today, but passes with the clock at {}. Searching again from there.",
                             *good_moment));
  Source dated = source;
  dated.record.reset();
  dated.is_ours = false;
  dated.lock = result.record.lock;
  dated.manifest.baseline->environment[clock_id] = *good_moment;
  earlier = nullptr;
  return recorded(resources, dated, plan, {"bisect", true, nullptr, work});
}

Result explore(Resources& resources, const Source& source, const TrialPlan& plan, const explore::Plan& changes) {
  const auto work = [&](Result& result, Reproduction& own) {
    explore::explore(result.record, own, resources, changes);
  };
  return recorded(resources, source, plan, {.command = "explore", .work = work});
}

}  // namespace reprobox::jobs

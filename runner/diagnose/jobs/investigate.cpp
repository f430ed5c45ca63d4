#include "runner/diagnose/jobs/investigate.hpp"

#include <algorithm>
#include <functional>

#include "runner/diagnose/bisect/bisector.hpp"
#include "runner/diagnose/jobs/bench.hpp"
#include "runner/diagnose/jobs/nodes.hpp"
#include "runner/diagnose/jobs/replay.hpp"
#include "runner/secrets/secrets.hpp"
#include "runner/trial/executor/spec_maker.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::investigate {
namespace {

using Work = std::function<void(Findings&, Bench&)>;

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
  for (const auto& [name, value] : entries_of(side.environment, "env")) {
    const std::string text = value_text(value);
    if (text == redacted) {
      progress::warn(fmt::format("{0} was hidden, and runs as {1}; --env {0}=VALUE gives it a value", name, redacted));
    } else if (contains(text, "$" + name) || contains(text, "${" + name)) {
      progress::warn(fmt::format("${} in `env` is not expanded: write the whole value", name));
    }
  }
}

void pin_what_runs_first(Workspace& workspace, Record& record) {
  workspace.pin_own_side(record.manifest, record.lock);
  if (record.command != "bisect" && !record.manifest.expect.stdout_differs) return;
  workspace.pin_both_sides(record.manifest, record.lock);
  if (record.lock->baseline) workspace.builder().prepare({&record.lock->own, &*record.lock->baseline});
}

void run_trials(Findings& findings, Workspace& workspace, const Source& source, const TrialPlan& plan,
                const Work& work) {
  Record& record = findings.record;
  require_grants(record.manifest, workspace.builder().context().grants);
  if (!record.unconfined) {
    warn_of_doubtful_values(record.manifest.own);
    pin_what_runs_first(workspace, record);
  }
  const Record* earlier = record.command == "bisect" ? stopped_search(source) : nullptr;
  Bench bench(workspace, record, plan, earlier != nullptr ? earlier->bisect->lessons.get<Lessons>() : Lessons());
  if (earlier != nullptr) bench.own.resume(*earlier);
  const auto note_where_they_ran = [&] {
    note_nodes(record, bench.lab.nodes(), earlier);
    if (record.outcome) record.outcome->missing.assign(bench.lab.missing().begin(), bench.lab.missing().end());
  };
  try {
    work(findings, bench);
  } catch (...) {
    note_where_they_ran();
    throw;
  }
  note_where_they_ran();
  if (earlier != nullptr || !is_unchanged_record(source)) return;
  record.replay = compare_outcomes(record, *source.record);
  // The runs that were refused might have shown the failure, or the crash behind an exit status.
  const bool cut_short = bench.lab.stopped() && !bench.own.was_traced();
  if (cut_short && record.replay && !record.replay->matches) record.replay.reset();
}

Findings recorded(const std::string& command, Workspace& workspace, const Source& source, const TrialPlan& plan,
                  const Work& work) {
  const Stopwatch clock;
  Findings findings{start_record(command, source.manifest)};
  Record& record = findings.record;
  record.lock = source.lock;
  record.unconfined = source.unconfined;
  try {
    run_trials(findings, workspace, source, plan, work);
  } catch (const std::exception& thrown) {
    const Error& error = findings.trouble.emplace(as_error(thrown));
    if (!record.outcome && (error.fault() == Fault::input || error.fault() == Fault::interrupt)) throw;
    if (!record.outcome) record.outcome = {.error = error.what(), .remedy = error.remedy()};
  }
  record.seconds = clock.elapsed();
  try {
    workspace.shelf().save(record);
  } catch (const std::exception& thrown) {
    // The answer may have taken hours, so it is still shown.
    progress::warn("the record could not be saved");
    if (!findings.trouble) findings.trouble = as_error(thrown);
  }
  return findings;
}

void search_both_sides(Workspace& workspace, Record& record, Bench& bench, const BisectOptions& options) {
  if (!record.unconfined) workspace.pin_both_sides(record.manifest, record.lock);
  reprobox::bisect(record, bench.own, bench.examiner, workspace.builder(), workspace.shelf(), options);
}

}  // namespace

Findings run(Workspace& workspace, const Source& source, const TrialPlan& plan, const RunChoices& choices) {
  return recorded("run", workspace, source, plan, [&](Findings& findings, Bench& bench) {
    Record& record = findings.record;
    if (choices.repeat) record.repeat.emplace();
    bench.own.repeat(choices.repeat.value_or(1));
    findings.cannot_tell = bench.own.lacks_right_stdout();
    if (!choices.bisects || !record.outcome || record.outcome->kind == sandbox::Kind::pass) return;
    search_both_sides(workspace, record, bench, {.walks_versions = choices.walks_versions, .always_explains = true});
  });
}

Findings bisect(Workspace& workspace, const Source& source, const TrialPlan& plan, const BisectChoices& choices) {
  const Record* earlier = stopped_search(source);
  if (earlier != nullptr) progress::note("Going on from " + counted(earlier->bisect->log.size(), "earlier trial"));
  return recorded("bisect", workspace, source, plan, [&](Findings& findings, Bench& bench) {
    bench.own.seek_failure(choices.tries ? choices.tries : tries_for(source));
    search_both_sides(
        workspace, findings.record, bench,
        {.walks_versions = choices.walks_versions, .earlier = earlier != nullptr ? &*earlier->bisect : nullptr});
  });
}

Findings explore(Workspace& workspace, const Source& source, const TrialPlan& plan, const explore::Plan& changes) {
  return recorded("explore", workspace, source, plan, [&](Findings& findings, Bench& bench) {
    explore::explore(findings.record, bench.own, bench.examiner, workspace.builder(), workspace.shelf(), changes);
  });
}

}  // namespace reprobox::investigate

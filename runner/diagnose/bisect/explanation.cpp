#include "runner/diagnose/bisect/refinement.hpp"
#include "runner/diagnose/evidence/backtrace.hpp"
#include "runner/diagnose/evidence/mechanism.hpp"

namespace reprobox {
namespace {

bool holds_a_mere_number(const Delta& delta) {
  const auto mere = [](const Json& value) { return value.is_null() || parse_number(value_text(value)); };
  return kind_of(delta.id) == "env" && !delta.bad.is_null() && mere(delta.good) && mere(delta.bad);
}

std::optional<sandbox::Outcome> run_watched(const Solved& solved, Trial trial, sandbox::Watch watch) {
  Examiner& examiner = solved.notebook.examiner();
  trial.watch = watch;
  trial.timeout = examiner.short_wait(trial.timeout);
  std::optional<TrialResult> result = examiner.lab().run(trial);
  return result ? std::optional(std::move(result->outcome)) : std::nullopt;
}

// Where a script turns a crash into an exit status, an untraced run cannot tell it from another crash, or from none.
bool crashes_otherwise(const sandbox::Outcome& own, const sandbox::Outcome& alone, const Lessons& lessons) {
  if (own.kind != sandbox::Kind::crash) return false;
  const bool crash_was_hidden = lessons.failure && lessons.failure->kind == "fail";
  if (alone.kind == sandbox::Kind::fail) return crash_was_hidden && signature_of(alone) == lessons.failure;
  if (alone.kind == sandbox::Kind::crash && crash_was_hidden && alone.signal != own.signal) return true;
  return !evidence::same_crash(own.frames, alone.frames);
}

}  // namespace

void explain_causes(const Solved& solved, const CauseTrials& trials, const sandbox::Outcome& own, bool always) {
  Bisection& bisection = solved.bisection;
  for (std::size_t cause = 0; cause < bisection.causes.size(); ++cause) {
    const bool compares = cause == 0 && (always || !std::ranges::all_of(bisection.causes[0], holds_a_mere_number));
    if (!compares && own.frames.empty()) continue;
    const std::optional<sandbox::Outcome> alone =
        run_watched(solved, trials.alone(cause), compares ? sandbox::Watch::activity : sandbox::Watch::crashes);
    if (!alone) return;
    if (crashes_otherwise(own, *alone, solved.notebook.examiner().lessons()))
      bisection.different_crashes.push_back({cause, alone->frames});
    if (!compares) continue;
    const std::optional<sandbox::Outcome> good = run_watched(solved, trials.good(), sandbox::Watch::activity);
    if (good) bisection.mechanism = evidence::explain(*good, *alone);
  }
}

}  // namespace reprobox

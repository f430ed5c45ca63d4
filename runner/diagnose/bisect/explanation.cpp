// The traced runs that follow a search: is each cause's crash the bad side's, and how does the first cause work?
#include <algorithm>

#include "runner/diagnose/bisect/answer.hpp"
#include "runner/trial/evidence/mechanism.hpp"

namespace reprobox {
namespace {

bool holds_a_mere_number(const Cause::Member& member) {
  const Delta& delta = member.delta;
  const auto mere = [](const Json& value) { return value.is_null() || parse_number(value_text(value)); };
  return delta.id.kind() == DeltaKind::env && !delta.bad.is_null() && mere(delta.good) && mere(delta.bad);
}

// These change a great many files at once, most of them to no effect.
bool is_broad(const Cause::Member& member) {
  const DeltaId& id = member.delta.id;
  return id.is_package() || id.kind() == DeltaKind::os || id.kind() == DeltaKind::arch;
}

std::optional<sandbox::Outcome> run_watched(Judge& judge, Trial trial, sandbox::Watch watch) {
  trial.watch = watch;
  trial.timeout = judge.short_wait(trial.timeout);
  std::optional<TrialResult> result = judge.runner().run(trial);
  return result && result->phase == Phase::script ? std::optional(std::move(result->outcome)) : std::nullopt;
}

// A file that the bad side lacks matters if the good side fails alike without it. One that only the bad side reads
// matters if the failure goes with it.
std::optional<bool> bears_out(const Search& search, const Answer& answer, const evidence::Experiment& experiment) {
  Trial trial = experiment.on_good_side ? answer.good : answer.causes[0].alone;
  trial.removed = {experiment.removed};
  const Stage stage{Stage::Kind::mechanism};
  const Question question{experiment.removed, [&] { return trial; }, true};
  const std::optional<Verdict> verdict = search.log.verdict_on(stage, question);
  if (!verdict || !search.log.entries(stage, question.mix).back().ran) return std::nullopt;
  return verdict == (experiment.on_good_side ? Verdict::fail : Verdict::pass);
}

}  // namespace

bool trace_causes(const Search& search, const Answer& answer, bool always) {
  Judge& judge = search.log.judge();
  std::optional<sandbox::Outcome> first;
  for (const Cause& cause : answer.causes) {
    const bool compares =
        &cause == answer.causes.data() && (always || !std::ranges::all_of(cause.members, holds_a_mere_number));
    if (!compares && !judge.knows_crash()) continue;
    std::optional<sandbox::Outcome> alone =
        run_watched(judge, cause.alone, compares ? sandbox::Watch::activity : sandbox::Watch::crashes);
    if (alone && judge.shows_another_crash(*alone) && judge.start_tracing_failures()) return false;
    if (compares) first = std::move(alone);
  }
  if (!first || first->kind == sandbox::Kind::pass) return true;
  const std::optional<sandbox::Outcome> good = run_watched(judge, answer.good, sandbox::Watch::activity);
  if (!good) return true;
  const evidence::Support support{
      .needs_ties = std::ranges::any_of(answer.causes[0].members, is_broad),
      .run = [&](const evidence::Experiment& experiment) { return bears_out(search, answer, experiment); }};
  search.bisection.mechanism = evidence::explain(*good, *first, support);
  return true;
}

}  // namespace reprobox

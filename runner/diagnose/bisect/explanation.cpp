// The traced runs that follow a search: is each cause's crash the bad side's, and how does the first cause work?
#include <algorithm>

#include "images/archive/folder_as_root.hpp"
#include "runner/diagnose/bisect/answer.hpp"
#include "runner/model/surroundings.hpp"
#include "runner/model/wording.hpp"
#include "runner/trial/evidence/mechanism.hpp"

namespace reprobox {
namespace {

bool holds_a_mere_number(const Cause::Member& member) {
  const Delta& delta = member.delta;
  const auto mere = [](const Json& value) { return value.is_null() || parse_number(value_text(value)); };
  return delta.id.kind() == DeltaKind::env && !delta.bad.is_null() && mere(delta.good) && mere(delta.bad);
}

bool is_another_release(const Cause::Member& member) {
  return member.delta.id.kind() == DeltaKind::pip && !member.delta.good.is_null() && !member.delta.bad.is_null();
}

// An exception from another release says more than a list of the files in which two releases differ.
bool is_worth_two_traces(const Cause& cause, const Failure& failure) {
  const bool is_exception = !failure.type.empty() && !failure.signal;
  return !std::ranges::all_of(cause.members, holds_a_mere_number) &&
         !(is_exception && std::ranges::all_of(cause.members, is_another_release));
}

bool is_workdir(const Cause::Member& member) { return member.delta.id == workdir_id; }

// These change a great many files at once, most of them to no effect.
bool is_broad(const Cause::Member& member) {
  const DeltaId& id = member.delta.id;
  return id.is_package() || id.kind() == DeltaKind::os || id.kind() == DeltaKind::arch;
}

// One for each trial, which is empty if its script did not run.
std::vector<std::optional<sandbox::Outcome>> run_watched(Judge& judge, std::vector<Trial> trials,
                                                         sandbox::Watch watch) {
  for (Trial& trial : trials) {
    trial.watch = watch;
    trial.timeout = judge.short_wait(trial.timeout);
  }
  std::vector<std::optional<sandbox::Outcome>> outcomes(trials.size());
  judge.runner().run_each(trials, [&](std::size_t index, TrialResult result) {
    if (result.phase == Phase::script) outcomes[index] = std::move(result.outcome);
  });
  return outcomes;
}

// A file that the bad side lacks matters if the good side fails alike without it. One that only the bad side reads
// matters if the failure goes with it.
std::optional<bool> bears_out(const Search& search, const Answer& answer, const evidence::Experiment& experiment) {
  // The search has already run the cause with and without a file that is one of its members.
  const Deltas members = answer.causes[0].deltas();
  if (std::ranges::count(members, DeltaId(DeltaKind::file, experiment.removed), &Delta::id) > 0) return true;
  Trial trial = experiment.on_good_side ? answer.good : answer.causes[0].alone;
  trial.removed = {experiment.removed};
  const Stage stage{Stage::Kind::mechanism};
  const Question question{experiment.removed, [&] { return trial; }, true};
  const std::optional<Verdict> verdict = search.log.verdict_on(stage, question);
  if (!verdict || !search.log.entries(stage, question.mix).back().ran) return std::nullopt;
  return verdict == (experiment.on_good_side ? Verdict::fail : Verdict::pass);
}

}  // namespace

// The trial puts the other package's files back. If the failure goes, the overwriting is what brought it.
void note_shared_files(const Search& search, const Answer& answer, images::Builder& builder) {
  const Cause& cause = answer.causes[0];
  const auto is_in_cause = [&](const std::string& id) {
    return std::ranges::any_of(cause.members, [&](const Cause::Member& member) {
      return member.delta.id.text() == id || holds(member.delta.with, DeltaId(id));
    });
  };
  if (std::ranges::none_of(cause.members, [](const Cause::Member& member) { return member.delta.id.is_package(); }))
    return;
  for (const images::SharedFiles& shared : builder.shared_files(*cause.alone.pins)) {
    if (!is_in_cause(shared.winner)) continue;
    images::Pins others = *cause.alone.pins;
    const DeltaId winner(shared.winner);
    std::erase_if(others.packages[winner.manager()],
                  [&](const images::Package& one) { return one.name == winner.name(); });
    Trial trial = cause.alone;
    const Strings layers = builder.build(others).layers;
    for (const std::string& path : shared.paths) {
      for (const std::string& layer : layers) {
        if (const std::optional<fs::path> file = images::FolderAsRoot(layer).find(path))
          trial.placements.push_back({sandbox::Placement::Kind::copy, path, *file, 0755});
      }
    }
    const Question question{shared.paths[0], [&] { return trial; }, true};
    if (search.log.verdict_on({Stage::Kind::mechanism, winner}, question) != Verdict::pass) continue;
    Strings& lines = search.bisection.mechanism;
    lines.insert(lines.begin(),
                 fmt::format("{} overwrites {} of {}, such as {}", winner.name(), counted(shared.paths.size(), "file"),
                             DeltaId(shared.loser).name(), shared.paths[0]));
  }
}

void note_paths(const Search& search, const Answer& answer, const Trial& bad) {
  const Cause& cause = answer.causes[0];
  Strings& lines = search.bisection.mechanism;
  const auto workdir = std::ranges::find_if(cause.members, is_workdir);
  if (workdir != cause.members.end() && !workdir->delta.traits.empty()) lines = {describe_traits(workdir->delta)};
  for (std::string& line : lines) line = with_folder_replaced(line, real_workdir_of(cause.alone), real_workdir_of(bad));
}

bool trace_causes(const Search& search, const Answer& answer, const Failure& failure, bool always) {
  Judge& judge = search.log.judge();
  std::optional<sandbox::Outcome> first;
  std::optional<sandbox::Outcome> good;
  // The good side's trace is of use only beside a failure, which is certain to come unless it is flaky.
  const bool traces_both_at_once = judge.runner().width() > 1 && !search.bisection.flaky;
  for (const Cause& cause : answer.causes) {
    const bool compares = &cause == answer.causes.data() && std::ranges::none_of(cause.members, is_workdir) &&
                          (always || is_worth_two_traces(cause, failure));
    if (!compares && !judge.knows_crash()) continue;
    std::vector<Trial> trials{cause.alone};
    if (compares && traces_both_at_once) trials.push_back(answer.good);
    auto outcomes =
        run_watched(judge, std::move(trials), compares ? sandbox::Watch::activity : sandbox::Watch::crashes);
    if (outcomes.size() > 1) good = std::move(outcomes[1]);
    std::optional<sandbox::Outcome>& alone = outcomes[0];
    if (alone && judge.shows_another_crash(*alone) && judge.start_tracing_failures()) return false;
    if (compares) first = std::move(alone);
  }
  if (!first || first->kind == sandbox::Kind::pass) return true;
  if (!good || good->kind != sandbox::Kind::pass) good = run_watched(judge, {answer.good}, sandbox::Watch::activity)[0];
  if (!good) return true;
  const evidence::Support support{
      .needs_ties = std::ranges::any_of(answer.causes[0].members, is_broad),
      .run = [&](const evidence::Experiment& experiment) { return bears_out(search, answer, experiment); }};
  search.bisection.mechanism = evidence::explain(*good, *first, support);
  return true;
}

}  // namespace reprobox

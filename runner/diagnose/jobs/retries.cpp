#include "runner/diagnose/jobs/retries.hpp"

#include <algorithm>
#include <functional>

#include "runner/diagnose/jobs/replay.hpp"
#include "runner/model/delta_kinds.hpp"
#include "runner/model/surroundings.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::jobs {
namespace {

using OutcomeTest = std::function<bool(const sandbox::Outcome&)>;

// Whether the trial meets `test` with the setting and never without it. The two take turns, since a flaky script or the
// tracer itself could bring about one such run. Nothing if it meets the test either way, if the runner has
// stopped, or if this host cannot apply the setting.
std::optional<bool> depends_on(const Trial& trial, const DeltaId& id, const std::string& value, const OutcomeTest& test,
                               TrialRunner& runner) {
  Trial without = trial;
  without.environment = with_tracer(trial.environment);
  Trial with = without;
  with.environment[id] = value;
  const auto is_unapplied = [&](const sandbox::Missing& missing) {
    return missing.setting && sandbox::setting_id(*missing.setting) == id.text();
  };
  const Stopwatch clock;
  for (int round = 0; round < 2 || (round < 6 && clock.elapsed() < Seconds(20)); ++round) {
    const std::optional<TrialResult> changed = runner.run(with);
    if (!changed || std::ranges::any_of(changed->outcome.missing, is_unapplied)) return std::nullopt;
    if (changed->phase != Phase::script || !test(changed->outcome)) return false;
    const std::optional<TrialResult> unchanged = runner.run(without);
    if (!unchanged) return std::nullopt;
    if (test(unchanged->outcome)) return std::nullopt;
  }
  return true;
}

}  // namespace

void retry_replay(Record& record, const Record& first, TrialRunner& runner) {
  const bool was_flaky = (first.bisect && first.bisect->flaky) ||
                         (first.repeat && first.repeat->failures > 0 && first.repeat->failures < first.repeat->runs);
  if (was_flaky || record.manifest.expect.compares() || first.outcome->kind == sandbox::Kind::error) return;
  Trial trial = own_trial(record.manifest, record.lock);
  if (first.outcome->kind == sandbox::Kind::crash) trial.watch = sandbox::Watch::crashes;
  std::vector<Retry> wanted;
  if (const auto then = parse_moment(first.created)) wanted.push_back({clock_id, moment_text(*then)});
  wanted.insert(wanted.end(), {{dir_order_id, "sorted"}, {dir_order_id, "reversed"}});
  const auto is_as_recorded = [&](const sandbox::Outcome& outcome) {
    return compare_outcomes({.outcome = outcome}, first)->matches;
  };
  for (Retry& retry : wanted) {
    const auto pinned = trial.environment.find(retry.id);
    if (pinned != trial.environment.end() && pinned->second != find_setting(retry.id)->default_value) continue;
    progress::status(fmt::format("Trying {} {}", retry.id.text(), retry.value));
    const std::optional<bool> matches = depends_on(trial, retry.id, retry.value, is_as_recorded, runner);
    if (!matches) continue;
    retry.matches = *matches;
    record.replay->retries.push_back(retry);
    if (retry.matches) return;
  }
}

std::optional<std::string> retry_good_side(Record& record, const std::string& time, TrialRunner& runner) {
  const std::optional<Side>& good = record.manifest.baseline;
  Bisection& search = *record.bisect;
  if (search.status != Status::baseline_fails || !good || good->environment.contains(clock_id)) return std::nullopt;
  if (search.good_side.failures < search.good_side.runs || search.flaky) return std::nullopt;
  const std::string then = time.empty() ? good->request.as_of : time;
  const std::optional<std::int64_t> parsed = parse_moment(contains(then, ":") ? then : then + "T12:00:00Z");
  if (!parsed) return std::nullopt;
  const std::string moment = moment_text(*parsed);
  progress::status("Trying the good side with the clock at " + moment);
  const auto passes = [](const sandbox::Outcome& outcome) { return outcome.kind == sandbox::Kind::pass; };
  const auto is_to_blame = depends_on(good_trial(record.manifest, record.lock), clock_id, moment, passes, runner);
  if (is_to_blame == false) search.reason += ", also with the clock at " + moment;
  return is_to_blame == true ? std::optional(moment) : std::nullopt;
}

}  // namespace reprobox::jobs

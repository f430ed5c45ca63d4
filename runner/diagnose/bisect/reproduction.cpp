#include "runner/diagnose/bisect/reproduction.hpp"

#include "runner/trial/failure/failure.hpp"
#include "runner/trial/judge/trial_log.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

// Jobs stand idle at the end of a batch, so each gets many turns: a second's worth, and more unless that would overrun
// --max-time. The first batch is short, as it may show that nothing can be built.
std::size_t batch_size(const TrialRunner& runner) {
  const auto per_second =
      static_cast<std::size_t>(static_cast<double>(runner.count()) / std::max(runner.elapsed().count(), 1e-3));
  const std::size_t many_turns =
      std::clamp<std::size_t>(1024 / runner.width(), 4, 32);  // their output is held in memory
  const std::size_t fewest_turns = runner.count() == 0 || runner.has_time_limit() ? 1 : many_turns;
  return runner.width() * std::clamp<std::size_t>(per_second / runner.width(), fewest_turns, 128);
}

// Under `differs` and `slower` with no baseline, the reference is the default settings. Where the script does not
// even pass with those, this finds the fewest of its own settings with which it exits 0, and gives that trial.
//
// The search shrinks a set for as long as it "fails", so here an exit status of 0 is reported to it as the failure.
std::optional<Trial> with_what_it_needs(TrialRunner& runner, const Trial& good, const Environment& own) {
  DeltaIds ids;
  for (const auto& [id, value] : own) {
    if (!good.environment.contains(id)) ids.push_back(id);
  }
  if (ids.empty()) return std::nullopt;
  const auto trial_of = [&](const search::Mix& mix) {
    Trial trial = good;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (mix[i]) take_entry(ids[i], own, trial.environment);
    }
    return trial;
  };

  const search::Problem problem{
      .priors = std::vector<double>(ids.size(), 1), .known = {{search::Mix(ids.size()), Verdict::pass}}, .tries = 1};
  const search::Shrunk least =
      search::shrink_failure(problem, [&](std::span<const search::Probe> probes, const search::Progress&) {
        const std::optional<TrialResult> result = runner.run(trial_of(probes[0].mix));
        if (!result) return std::vector<Verdict>();
        return std::vector{result->outcome.kind == sandbox::Kind::pass ? Verdict::fail : Verdict::pass};
      });
  return least.minimal ? std::optional(trial_of(search::applied(problem, least.deltas))) : std::nullopt;
}

}  // namespace

Reproduction::Reproduction(Judge& judge, Record& record)
    : judge_(judge), record_(record), trial_(own_trial(record.manifest, record.lock)) {}

Tally Reproduction::repeat(std::size_t count) {
  TrialRunner& runner = judge_.runner();
  while (count_ < count && has_started()) {
    if (run_batch(std::min(count - count_, batch_size(runner)), count) == 0) break;
  }
  trace_once();
  return {count_, count_ - passes_};
}

void Reproduction::seek_failure(std::optional<std::size_t> tries) {
  // 100 runs miss a failure of 3% once in twenty searches. A slow script, or one that fails otherwise, gets fewer.
  constexpr std::size_t most = 100;
  constexpr std::size_t fewest = 5;
  constexpr std::size_t timed_tries = 2;  // each is a test of many runs
  learn_reference();
  const auto had_its_chance = [&] {
    if (tries) return count_ >= *tries;
    if (judge_.criterion().is_timed()) return count_ >= timed_tries;
    return count_ >= most || (count_ >= fewest && (passes_ == 0 || judge_.runner().elapsed() > Seconds(60)));
  };
  while (!has_failed() && !had_its_chance()) {
    if (count_ > 0) progress::status(fmt::format("No failure in {} so far", counted(count_, "run")));
    if (run_batch(count_ == 0 ? 1 : judge_.runner().width()) == 0) break;
  }
  trace_once();
}

void Reproduction::resume(const Record& earlier) {
  record_.outcome = earlier.outcome;
  record_.failure = earlier.failure;
  record_.as_expected = earlier.as_expected;
  if (record_.outcome && record_.outcome->kind != sandbox::Kind::pass && !record_.failure)
    record_.failure = read_failure(*record_.outcome);
  judge_.set_failing_side(trial_);
  was_traced_ = judge_.reference().was_traced;
  count_ = earlier.bisect->bad_side.runs;
  passes_ = count_ - earlier.bisect->bad_side.failures;
}

void Reproduction::learn_reference() {
  if (!judge_.criterion().lacks_reference() || good_run_) return;
  const Trial good = good_trial(record_.manifest, record_.lock);
  good_run_ = judge_.learn_reference(good);
  if (good_run_) require_built(good_run_->result);
  if (lacks_reference() && !record_.manifest.baseline) {
    if (const std::optional<Trial> least = with_what_it_needs(judge_.runner(), good, trial_.environment)) {
      judge_.learn_reference(*least);
    }
  }
}

std::size_t Reproduction::run_batch(std::size_t size, std::size_t total) {
  learn_reference();
  if (judge_.criterion().is_timed()) size = 1;  // each run is judged beside the next of the good side
  const std::size_t before = count_;
  std::size_t failed = count_ - passes_;
  std::vector<TrialResult> results;
  try {
    judge_.runner().run_each(std::vector<Trial>(size, trial_), [&](std::size_t, TrialResult result) {
      if (!judge_.passes(result)) ++failed;
      results.push_back(std::move(result));
      if (total > 1) progress::status(fmt::format("{} of {} runs; {} failed", before + results.size(), total, failed));
    });
  } catch (const Error&) {
    note_all(std::move(results));
    throw;
  }
  note_all(std::move(results));
  return count_ - before;
}

void Reproduction::note_all(std::vector<TrialResult> results) {
  for (TrialResult& result : results) {
    std::optional<JudgedTrial> judged = judge_.judge(trial_, std::move(result));
    if (!judged) return;
    note(std::move(*judged));
  }
}

void Reproduction::note(JudgedTrial judged) {
  constexpr std::size_t most_kept = 1000;
  if (judged.result.outcome.kind == sandbox::Kind::error) require_built(judged.result);
  ++count_;
  if (!judged.measurement.empty()) measurement_ = judged.measurement;
  const bool passed = judged.verdict == search::Verdict::pass;
  const bool is_the_failure = judged.verdict == search::Verdict::fail;
  if (passed) ++passes_;
  if (record_.repeat) record_.repeat = {count_, count_ - passes_};
  const bool holds_a_failure = record_.outcome && record_.outcome->kind != sandbox::Kind::pass;
  const bool is_first =
      !record_.outcome || (!passed && !holds_a_failure) || (is_the_failure && record_.as_expected == false);
  if (runs_.size() < most_kept || is_first) runs_.push_back(logged({}, "", judged));
  if (!is_first) return;
  record_.outcome = std::move(judged.result.outcome);
  record_.failure = std::move(judged.failure);
  was_traced_ = false;
  if (!passed && has_started() && record_.manifest.expect != Expect()) record_.as_expected = is_the_failure;
}

void Reproduction::trace_once() {
  if (!record_.failure || !has_started() || was_traced_) return;
  traced_alike_ = judge_.trace_failing_side(trial_, *record_.outcome);
  was_traced_ = judge_.reference().was_traced;
  if (record_.outcome->signal != record_.failure->signal) record_.failure = read_failure(*record_.outcome);
}

void Reproduction::require_started() const {
  if (!has_started()) require_built({*record_.outcome, record_.failure->phase});
}

}  // namespace reprobox

#include "runner/trial/judge/judge.hpp"

#include <algorithm>
#include <csignal>

#include "runner/trial/evidence/backtrace.hpp"
#include "runner/trial/judge/same_side.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox {
namespace {

using sandbox::Kind;
using sandbox::Outcome;

// A shell gives 128 + N for a child that died of signal N. That is no proof, but it is worth more traced runs.
bool may_be_crash(const Outcome& outcome) {
  return outcome.kind == Kind::crash || (outcome.exit > 128 && outcome.exit <= 128 + SIGSYS);
}

std::optional<Crash> crash_in(const Outcome& traced) {
  if (traced.kind != Kind::crash || !traced.signal) return std::nullopt;
  return Crash{*traced.signal, traced.process, traced.frames};
}

}  // namespace

Judge::Judge(TrialRunner& runner, Expect expect, const Reference& reference)
    : runner_(&runner),
      expect_(std::move(expect)),
      criterion_(make_criterion(runner, expect_, reference.right_stdout)),
      learnt_(reference),
      known_(std::exchange(learnt_.evidence, {})) {}

Judge Judge::for_another_failure() const {
  return {*runner_,
          {},
          {.evidence = {.passing = known_.evidence().passing},
           .traces_failures = learnt_.traces_failures,
           .slowest_pass = learnt_.slowest_pass}};
}

Judge Judge::for_tests(Strings tests) const {
  Judge judge = *this;
  judge.tests_ = std::move(tests);
  judge.insist_on_all_tests();
  return judge;
}

void Judge::insist_on_all_tests() {
  learnt_.chosen_tests.clear();
  learnt_.needs_all_tests = true;
}

Reference Judge::reference() const {
  Reference reference = learnt_;
  reference.evidence = known_.evidence();
  reference.right_stdout = criterion_->right_stdout();
  return reference;
}

std::vector<JudgedTrial> Judge::run(std::vector<Trial> trials, const std::vector<bool>& hurried) {
  std::vector<bool> shortened(trials.size());
  for (std::size_t i = 0; i < hurried.size(); ++i) {
    const Seconds wait = hurried[i] ? short_wait(trials[i].timeout) : trials[i].timeout;
    shortened[i] = wait < std::exchange(trials[i].timeout, wait);
  }
  std::vector<JudgedTrial> all;
  // A timed run is judged at once, so that the good side's run is its neighbour.
  const std::size_t batch = criterion_->is_timed() ? 1 : trials.size();
  for (std::size_t first = 0; first < trials.size() && all.size() == first; first += batch) {
    for (TrialResult& result : runner_->run(std::span(trials).subspan(first, batch))) {
      const std::size_t i = all.size();
      std::optional<JudgedTrial> judged = judge(trials[i], std::move(result));
      if (!judged) break;
      judged->cut_short = shortened[i] && judged->result.outcome.kind == Kind::timeout;
      all.push_back(std::move(*judged));
    }
  }
  return all;
}

std::optional<JudgedTrial> Judge::judge(const Trial& trial, TrialResult result) {
  const std::size_t refusals = runner_->refusals();
  JudgedTrial judged;
  if (criterion_->is_timed()) {
    judged = judge_time(trial, std::move(result));
  } else {
    judged.verdict = verdict_of(trial, result);
    judged.result = std::move(result);
  }
  if (runner_->refusals() != refusals) return std::nullopt;
  const Outcome& outcome = judged.result.outcome;
  if (!judged.failure && outcome.kind != Kind::pass && outcome.kind != Kind::error) {
    judged.failure = known_.describe(outcome, judged.result.phase);
  }
  return judged;
}

// Only a slowdown is the failure here, and all slowdowns are the same one, whatever they print.
JudgedTrial Judge::judge_time(const Trial& trial, TrialResult result) {
  const Kind kind = result.outcome.kind;
  const bool has_a_time = result.phase == Phase::script && (kind == Kind::pass || kind == Kind::timeout);
  const std::optional<Assessment> found =
      has_a_time ? criterion_->assess(trial, result, !known_.is_known()) : std::nullopt;
  JudgedTrial judged{.result = std::move(result)};
  if (!found) return judged;
  judged.measurement = found->measurement;
  if (!found->is_wrong) {
    // A timeout that is less than the factor allows says nothing either way.
    if (kind == Kind::pass) judged.verdict = Verdict::pass;
    return judged;
  }
  if (kind == Kind::pass) judged.result.outcome.kind = Kind::fail;
  if (!known_.is_known()) known_.learn_failing({.kind = Kind::fail, .exit = 0});
  judged.verdict = Verdict::fail;
  judged.failure = Failure{.exit = 0, .is_slowdown = true, .summary = "it takes " + found->measurement};
  return judged;
}

bool Judge::passes(const TrialResult& result) const {
  const Outcome& outcome = result.outcome;
  if (outcome.kind != Kind::pass) return false;
  if (expect_.compares()) return !criterion_->looks_wrong(outcome);
  return expect_.exit != 0 || expect_.signal || !meets_expect(outcome);
}

std::optional<JudgedTrial> Judge::learn_reference(const Trial& trial) {
  std::optional<TrialResult> result = runner_->run(trial);
  if (!result) return std::nullopt;
  if (result->outcome.kind != Kind::pass) {
    const Failure failure = known_.describe(result->outcome, result->phase);
    return JudgedTrial{Verdict::unresolved, std::move(*result), failure};
  }
  criterion_->learn_reference(trial, result->outcome);
  return JudgedTrial{Verdict::pass, std::move(*result)};
}

Verdict Judge::verdict_of(const Trial& trial, TrialResult& result) {
  Outcome& outcome = result.outcome;
  if (outcome.kind == Kind::error) return Verdict::unresolved;
  if (failing_side_) rename_workdir(known_.evidence(), *failing_side_, trial, outcome);
  if (passes(result)) {
    learnt_.slowest_pass = std::max(learnt_.slowest_pass.value_or(Seconds()), outcome.duration);
    is_revised_ |= known_.learn_passing(outcome);
    return Verdict::pass;
  }
  if (outcome.kind == Kind::pass) outcome.kind = Kind::fail;
  if (!tests_.empty()) return verdict_on_tests(trial, result);
  if (!is_the_failure(trial, result)) return Verdict::unresolved;
  if (!learnt_.traces_failures || !learnt_.crash || (failing_side_ && same_side(trial, *failing_side_)))
    return Verdict::fail;
  const std::optional<Outcome> traced = traced_alike(trial, outcome);
  return traced && shows_another_crash(*traced) ? Verdict::unresolved : Verdict::fail;
}

// Other tests may fail meanwhile. A run that names no failing test has not come as far as these.
Verdict Judge::verdict_on_tests(const Trial& trial, const TrialResult& result) {
  const auto is_ours = [&](const std::string& name) { return std::ranges::count(tests_, name) > 0; };
  if (std::ranges::any_of(compare(trial, result).tests, is_ours)) return Verdict::fail;
  const std::vector<FailedTest> failed = known_.describe(result.outcome, result.phase).tests;
  return failed.empty() || std::ranges::any_of(failed, is_ours, &FailedTest::name) ? Verdict::unresolved
                                                                                   : Verdict::pass;
}

bool Judge::is_another_failure(const Trial& trial, const TrialResult& result) {
  if (!tests_.empty() || expect_.signal || (failing_side_ && same_side(trial, *failing_side_))) return false;
  return !is_the_failure(trial, result);
}

// `expect` speaks of the script. Where it describes the failure, any that fits the description is the same one.
bool Judge::is_the_failure(const Trial& trial, const TrialResult& result) {
  const bool is_script = result.phase == Phase::script;
  if (is_script && (!meets_expect(result.outcome) || !has_expected_signal(trial, result))) return false;
  if (!known_.is_known()) {
    known_.learn_failing(result.outcome, result.phase);
    failing_side_ = trial;
    return true;
  }
  const Ending& ending = known_.evidence().ending;
  if (result.phase != ending.phase) return false;
  if (is_script &&
      (expect_.signal || expect_.exit || expect_.output || (ending.exit == 0 && result.outcome.exit == 0))) {
    return ending.timed_out == (result.outcome.kind == Kind::timeout);
  }
  if (failing_side_ && same_side(trial, *failing_side_)) return known_.learn_failing(result.outcome, result.phase);
  return compare(trial, result).likeness == Likeness::same;
}

bool Judge::meets_expect(const Outcome& outcome) const {
  if (expect_.timeout && expect_.timeout != (outcome.kind == Kind::timeout)) return false;
  if (expect_.exit && expect_.exit != outcome.exit) return false;
  if (!criterion_->admits(outcome)) return false;
  return !expect_.output || !outcome.matched.empty();
}

// An exit status can hide a child's crash, which only a traced run shows. A trial that looks like the failing side is
// taken to hide the same one: each cause is traced in the end, and if one belies that, every failure is.
bool Judge::has_expected_signal(const Trial& trial, const TrialResult& result) {
  const Outcome& outcome = result.outcome;
  if (!expect_.signal) return true;
  if (outcome.kind != Kind::fail || outcome.exit == 0) return expect_.signal == outcome.signal;
  if (learnt_.crash && known_.is_known() && known_.compare(outcome).likeness == Likeness::same) return true;
  const std::optional<Outcome> traced = traced_alike(trial, outcome);
  if (!traced || traced->signal != expect_.signal) return false;
  if (!known_.is_known()) {
    learnt_.crash = crash_in(*traced);
    learnt_.was_traced = true;
  }
  return true;
}

Comparison Judge::compare(const Trial& trial, const TrialResult& result) {
  const bool is_edited = failing_side_ && place_may_move(known_.evidence(), trial, *failing_side_);
  while (true) {
    Comparison comparison = known_.compare(result.outcome, result.phase, is_edited ? Sources::edited : Sources::same);
    if (comparison.likeness != Likeness::needs_run || !learn_from_another_run()) return comparison;
  }
}

bool Judge::learn_from_another_run() {
  constexpr int most_tries = 50;  // a flaky failure takes several
  for (int tries = 0; failing_side_ && tries < most_tries; ++tries) {
    std::optional<TrialResult> result = runner_->run(*failing_side_);
    if (!result || result->outcome.kind == Kind::error) return false;
    JudgedTrial& extra = extra_runs_.emplace_back(JudgedTrial{Verdict::pass, std::move(*result)});
    if (passes(extra.result)) continue;
    extra.verdict =
        known_.learn_failing(extra.result.outcome, extra.result.phase) ? Verdict::fail : Verdict::unresolved;
    extra.failure = known_.describe(extra.result.outcome, extra.result.phase);
    return true;
  }
  return false;
}

// A flaky crash is worth a few more runs for its backtrace. A plain failure most likely has none to give.
std::optional<Outcome> Judge::traced_alike(Trial trial, const Outcome& outcome) {
  if (outcome.kind == Kind::timeout || outcome.kind == Kind::error || outcome.exit == 0) return std::nullopt;
  const int attempts = may_be_crash(outcome) ? 20 : 1;
  const Seconds patience = std::max(Seconds(10), 2 * outcome.duration);
  trial.watch = sandbox::Watch::crashes;
  const Stopwatch clock;
  for (int attempt = 0; attempt < attempts && clock.elapsed() < patience; ++attempt) {
    std::optional<TrialResult> result = runner_->run(trial);
    if (!result) break;
    const Outcome& traced = result->outcome;
    if (traced.exit == outcome.exit && (outcome.exit || traced.signal == outcome.signal))
      return std::move(result->outcome);
  }
  return std::nullopt;
}

bool Judge::trace_failing_side(const Trial& trial, Outcome& outcome) {
  const bool is_the_failing_side = failing_side_ && same_side(trial, *failing_side_);
  std::optional<Crash> crash = is_the_failing_side ? learnt_.crash : std::nullopt;
  bool ended_alike = crash.has_value();
  if (!crash && !outcome.failed_alone) {
    const std::size_t before = runner_->count();
    const std::optional<Outcome> traced = traced_alike(trial, outcome);
    learnt_.was_traced |= runner_->count() > before;
    ended_alike = traced.has_value();
    if (traced) crash = crash_in(*traced);
    if (is_the_failing_side) learnt_.crash = crash;
  }
  if (crash) {
    outcome.kind = Kind::crash;
    outcome.exit.reset();
    outcome.signal = crash->signal;
    outcome.process = crash->process;
    outcome.frames = crash->frames;
  }
  return ended_alike;
}

bool Judge::shows_another_crash(const Outcome& traced) const {
  if (!learnt_.crash) return false;
  if (traced.kind == Kind::fail) return traced.exit == known_.evidence().ending.exit;
  if (traced.kind != Kind::crash) return false;
  return traced.signal != learnt_.crash->signal || !evidence::same_crash(learnt_.crash->frames, traced.frames);
}

Seconds Judge::short_wait(Seconds timeout) const {
  if (!known_.is_known() || !known_.evidence().ending.timed_out || !learnt_.slowest_pass) return timeout;
  return std::min(timeout, std::max(Seconds(2), 10 * *learnt_.slowest_pass));
}

void require_built(const TrialResult& result) {
  if (result.outcome.kind != Kind::error && result.phase == Phase::script) return;
  throw Error(Fault::environment, result.outcome.error, result.outcome.remedy);
}

}  // namespace reprobox

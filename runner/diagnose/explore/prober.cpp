#include "runner/diagnose/explore/prober.hpp"

#include <algorithm>
#include <cmath>

#include "runner/model/surroundings.hpp"
#include "runner/search/confirm.hpp"
#include "runner/trial/failure/failure.hpp"

namespace reprobox::explore {
namespace {

using Kind = Effect::Kind;

// How often the failing side must fail, and the other never. Dozens of changes get their chance at a lucky streak, so
// once anything has been flaky we ask for odds of 1 in 1,000.
constexpr std::size_t steady_failures = 3;
constexpr std::size_t flaky_failures = 10;

// A trigger fails in every one of at least this many runs. The odds are low because many seeds get their chance.
constexpr std::size_t fewest_steady_runs = 20;
constexpr std::size_t most_steady_runs = 500;
constexpr double most_chance_of_luck = 1e-4;

// Fisher's exact test: the chance that all the passes fall to the unchanged side, if the change does nothing.
double chance_of_luck(Tally unchanged) {
  double chance = 1;
  for (std::size_t pass = 0; pass < unchanged.runs - unchanged.failures; ++pass) {
    chance *= static_cast<double>(unchanged.runs - pass) / static_cast<double>(2 * unchanged.runs - pass);
  }
  return chance;
}

}  // namespace

bool Effect::operator==(const Effect& other) const {
  const auto ending = [](const Failure& one) { return std::tie(one.timed_out, one.signal, one.exit); };
  if (kind != other.kind || ending(failure) != ending(other.failure)) return false;
  return !failure.exit || failure.exit == 0 || group_failures({failure, other.failure}).size() == 1;
}

Prober::Prober(const Judge& judge, const Manifest& manifest, Trial origin, Tally own, std::size_t repeat)
    : runner_(judge.runner()),
      expect_(manifest.expect),
      judge_(judge),
      origin_(std::move(origin)),
      own_(own),
      repeat_(repeat),
      goal_(judge.knows_failure() ? Goal::pass : Goal::failure) {}

Effect Prober::effect_of(const JudgedTrial& judged) const {
  const sandbox::Outcome& outcome = judged.result.outcome;
  if (outcome.kind == sandbox::Kind::error || judged.result.phase != Phase::script) return {Kind::unbuilt};
  if (judged.verdict == search::Verdict::pass) return {goal_ == Goal::pass ? Kind::sought : Kind::none};
  const bool matches = judged.verdict == search::Verdict::fail;
  if (goal_ == Goal::pass && matches) return {};
  return {goal_ == Goal::failure && (matches || expect_ == Expect()) ? Kind::sought : Kind::other, *judged.failure};
}

std::vector<Seen> Prober::run(std::vector<Trial> trials, bool hurried) {
  // A change may well bring a hang, and the whole timeout for each run of it would eat the budget.
  for (Trial& trial : trials) {
    if (!hurried || goal_ == Goal::pass || expect_.slower) break;
    const double slowdown = trial.environment.contains("cpu") ? 100 : 10;
    trial.timeout = std::min(trial.timeout, slowdown * std::max(Seconds(0.3), judge_.slowest_pass()));
  }
  // A judge holds on to the first failure that it sees, whereas each variant may have its own.
  const std::size_t count = trials.size();
  Judge judge = judge_;
  std::vector<JudgedTrial> results = judge.run(std::move(trials), std::vector(count, hurried));
  if (goal_ == Goal::pass) judge_ = judge;  // the first pass shortens the wait for a hang
  if (results.size() < count) throw Error(Fault::interrupt, runner_.stopped().value_or("interrupted"));
  std::vector<Seen> seen;
  seen.reserve(count);
  for (JudgedTrial& judged : results) seen.push_back({effect_of(judged), std::move(judged.result.outcome)});
  return seen;
}

// A failure is proof. Passes take as many runs as it takes for three failures to be due.
std::size_t Prober::runs_to_believe(const Effect& effect) const {
  if (goal_ == Goal::failure) return effect.kind == Kind::none ? repeat_ : 1;
  return effect.kind == Kind::sought && own_.failures < own_.runs ? 3 * own_.runs / own_.failures + 1 : 1;
}

std::vector<Seen> Prober::probe(const std::vector<Trial>& trials) {
  std::vector<Seen> seen = run(trials, true);
  for (std::size_t index = 0; index < trials.size(); ++index) {
    const Effect first = seen[index].effect;
    for (std::size_t runs = 1; seen[index].effect == first && runs < runs_to_believe(first); runs += runner_.width()) {
      const std::size_t more = std::min(runner_.width(), runs_to_believe(first) - runs);
      for (Seen& again : run(std::vector(more, trials[index]), true)) {
        if (again.effect != first) seen[index] = std::move(again);
      }
    }
  }
  return seen;
}

bool Prober::minds_the_tracer() {
  if (asks_for_tracer(origin_.environment)) return false;
  return probe({{origin_.pins, with_tracer(origin_.environment), origin_.timeout}})[0].effect.kind != Kind::none;
}

// What looked like a hang in hurried runs may only be slow.
bool Prober::hangs_in_full(const Trial& variant, Tally hurried) {
  const std::size_t tries = hurried.failures == hurried.runs ? 1 : 3 * hurried.runs / hurried.failures;
  for (std::size_t runs = 0; runs < tries; ++runs) {
    if (run({variant}, false)[0].outcome.kind == sandbox::Kind::timeout) return true;
  }
  return false;
}

std::pair<Seen, Seen> Prober::run_beside_origin(const Trial& variant) {
  const std::size_t place = search::draw(runner_.count(), 2);
  std::vector<Trial> pair{origin_, origin_};
  // The tracer slows a program, which must not pass for what the change does.
  if (asks_for_tracer(variant.environment)) pair[1 - place].environment = with_tracer(origin_.environment);
  pair[place] = variant;
  const std::vector<Seen> seen = run(pair, true);
  return {seen[place], seen[1 - place]};
}

bool Prober::keeps_failing(const Environment& environment) {
  const Trial variant{origin_.pins, environment, origin_.timeout};
  // The rate is taken on the high side, as few runs may have measured it. Luck then gets through once in 100 times.
  const double rate = static_cast<double>(own_.failures + 1) / static_cast<double>(own_.runs + 1);
  const auto wanted = static_cast<std::size_t>(std::clamp(std::ceil(std::log(0.01) / std::log(rate)), 4.0, 100.0));
  for (std::size_t runs = 0; runs < wanted; ++runs) {
    if (run({variant}, true)[0].effect.kind != Kind::none) return false;
  }
  return true;
}

std::optional<Confirmed> Prober::confirm_steady(const Environment& environment) {
  const Trial variant{origin_.pins, environment, origin_.timeout};
  Confirmed result;
  while (result.changed.runs < fewest_steady_runs || chance_of_luck(result.unchanged) > most_chance_of_luck) {
    if (result.changed.runs == most_steady_runs) return std::nullopt;
    const auto [ours, origins] = run_beside_origin(variant);
    const std::size_t failed = origins.effect.kind == Kind::none ? 1 : 0;
    own_ = {own_.runs + 1, own_.failures + failed};
    if (ours.effect.kind != Kind::none) return std::nullopt;
    result.changed = {result.changed.runs + 1, result.changed.failures + 1};
    result.unchanged = {result.unchanged.runs + 1, result.unchanged.failures + failed};
  }
  // A hurried run may have been taken for a hang that was none.
  const bool seeks_hang = judge_.short_wait(origin_.timeout) < origin_.timeout;
  if (seeks_hang && !hangs_in_full(variant, result.changed)) return std::nullopt;
  return result;
}

std::optional<Confirmed> Prober::confirm(const Trial& variant, const Effect& effect) {
  Confirmed result;
  const Tally& failing = goal_ == Goal::pass ? result.unchanged : result.changed;
  const auto was_flaky = [&] { return failing.failures < failing.runs || is_flaky(); };
  const std::size_t patience = 20 * (goal_ == Goal::pass ? own_.runs / own_.failures : repeat_);
  while (failing.failures < (was_flaky() ? flaky_failures : steady_failures)) {
    if (failing.runs > patience * (failing.failures + 1)) return std::nullopt;
    const auto [ours, origins] = run_beside_origin(variant);
    const Effect& changed = ours.effect;
    const bool as_before = origins.effect.kind == Kind::none;
    ++result.changed.runs;
    ++result.unchanged.runs;
    if (goal_ == Goal::pass) {
      own_ = {own_.runs + 1, own_.failures + (as_before ? 1 : 0)};
      result.unchanged.failures += as_before ? 1 : 0;
      if (changed != effect) return std::nullopt;
    } else {
      // The origin was hurried too, so its timeout shows only that the machine is busy.
      if (origins.outcome.kind == sandbox::Kind::timeout) return std::nullopt;
      if (!as_before) throw FailsByItself();
      if (changed == effect && ++result.changed.failures == 1) result.failure = ours.outcome;
    }
  }
  if (effect.failure.is_slowdown) result.slowdown = effect.failure;
  if (result.failure.kind == sandbox::Kind::timeout && !hangs_in_full(variant, result.changed)) return std::nullopt;
  if (goal_ == Goal::failure) Judge(judge_).trace_failing_side(variant, result.failure);
  return result;
}

}  // namespace reprobox::explore

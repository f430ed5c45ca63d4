#include "runner/trial/judge/slowdown.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runner/search/round.hpp"
#include "runner/trial/judge/same_side.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

// By how many votes "slow" or "not slow" must lead.
struct Leads {
  int slow;
  int not_slow;
};

constexpr Leads quiet_leads{2, 1};
constexpr Leads noisy_leads{4, 3};
constexpr std::size_t most_pairs = 30;
constexpr std::size_t good_times_kept = 6;
constexpr double odds_if_slower = 1.95;
constexpr double odds_to_refute = 100;

template <typename Items, typename Projection>
auto median_of(Items items, const Projection& projection) {
  const auto middle = items.begin() + (std::ssize(items) - 1) / 2;
  std::ranges::nth_element(items, middle, {}, projection);
  return *middle;
}

}  // namespace

Slowdown::Slowdown(TrialRunner& runner, double factor) : runner_(runner), factor_(factor) {
  runner.run_one_at_a_time();
}

void Slowdown::learn_reference(const Trial& good, const sandbox::Outcome& passed) {
  good_ = good;
  good_times_ = {passed.duration};
}

// Whether the good side's latest times lie much closer together than the factor.
bool Slowdown::is_quiet() const {
  const auto [fastest, slowest] = std::ranges::minmax(good_times_);
  return good_times_.size() == good_times_kept && slowest <= fastest * std::pow(factor_, 0.25);
}

// `own` is a run of the trial that has just ended. A run that gives no time is left in `upset`.
std::optional<Slowdown::Pair> Slowdown::run_pair(Trial trial, std::optional<TrialResult> own, TrialResult& upset) {
  // Far beyond the factor, waiting for the end adds nothing to the vote.
  trial.timeout = std::min(trial.timeout, std::max(Seconds(2), 10 * factor_ * std::ranges::max(good_times_)));
  if (!own && search::draw(runner_.count(), 2) == 0) own = runner_.run(trial);
  std::optional<TrialResult> good = runner_.run(*good_);
  if (!own) own = runner_.run(trial);
  if (!own || !good) return std::nullopt;

  const bool timed_out = own->outcome.kind == sandbox::Kind::timeout;
  if (own->outcome.kind != sandbox::Kind::pass && !timed_out) {
    upset = std::move(*own);
    return std::nullopt;
  }
  if (good->outcome.kind != sandbox::Kind::pass) {
    progress::warn("the good side failed in a run that was to be timed, so a trial had nothing to compare with");
    upset = std::move(*good);
    return std::nullopt;
  }
  if (good_times_.size() == good_times_kept) good_times_.erase(good_times_.begin());
  good_times_.push_back(good->outcome.duration);
  return Pair{own->outcome.duration, std::max(good->outcome.duration, Seconds(1e-6)), timed_out};
}

std::optional<Assessment> Slowdown::assess(const Trial& trial, TrialResult& result, bool is_first) {
  if (!good_ || same_side(trial, *good_)) return Assessment();
  std::vector<Pair> pairs;
  int lead = 0;
  double odds = is_first ? 1 : odds_to_refute;
  while (true) {
    // The run at hand may have found cold caches, and its place in the pair was not drawn.
    const bool counts_this_run = pairs.empty() && !is_first;
    const std::optional<Pair> pair = run_pair(trial, counts_this_run ? std::optional(result) : std::nullopt, result);
    if (!pair) return std::nullopt;
    pairs.push_back(*pair);
    lead += pair->trial >= factor_ * pair->good ? 1 : -1;
    if (odds < odds_to_refute) odds *= pair->trial > pair->good ? odds_if_slower : 2 - odds_if_slower;
    if (is_first) progress::status(fmt::format("Timing both sides: {}", counted(pairs.size(), "pair")));

    const Leads leads = is_quiet() ? quiet_leads : noisy_leads;
    const bool is_last = pairs.size() == most_pairs;
    const bool is_slow = odds >= odds_to_refute && lead >= (is_last ? 1 : leads.slow);
    if (is_slow || is_last || -lead >= leads.not_slow) return Assessment{is_slow, measurement_of(pairs)};
  }
}

std::string Slowdown::measurement_of(const std::vector<Pair>& pairs) {
  const Pair middle = median_of(pairs, [](const Pair& pair) { return pair.trial / pair.good; });
  const auto text = [](Seconds time) {
    return time < Seconds(1) ? fmt::format("{:.3g} ms", 1000 * time.count()) : fmt::format("{:.2f} s", time.count());
  };
  return fmt::format("{}{:.2f} times as long as the good side ({} against {}, the median of {} of runs)",
                     middle.is_cut_short ? "at least " : "", middle.trial / middle.good, text(middle.trial),
                     text(middle.good), counted(pairs.size(), "pair"));
}

}  // namespace reprobox

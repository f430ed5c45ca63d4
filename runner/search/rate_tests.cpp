#include "runner/search/rate_tests.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

namespace reprobox::search {
namespace {

constexpr double odds_of_higher = 100;
constexpr double odds_of_equal = 50;
constexpr std::size_t most_pairs = 1000;
// A false `fail` misleads the shrinking for good, whereas it recovers from a false `pass`.
constexpr double odds_of_fail = 1000;
constexpr double odds_of_pass = 50;
constexpr std::size_t most_runs_to_classify = 1000;

// A mix cannot be tested if it was unresolved this often, and in most of its runs.
bool cannot_be_tested(const Tally& tally, std::size_t runs) {
  return tally.unresolved >= runs && tally.unresolved > 3 * (tally.passes + tally.failures);
}

// Wald's sequential test for two rates. The two mixes are run in pairs, in random order, so a change in the machine's
// load hits both alike. A pair in which just one mix failed is a win if that is the tested mix, and else a loss. At
// equal rates both are equally likely, whatever the rate is. The test weighs that against wins in 2/3, 4/5 or 19/20 of
// such pairs. By Ville's inequality, equal rates ever bring the mean of those likelihood ratios up to x with a chance
// of at most 1/x, however often it is looked at.
class PairedTest {
 public:
  void add(bool mix_failed, bool control_failed) {
    ++pairs_;
    wins_ += mix_failed && !control_failed ? 1 : 0;
    losses_ += control_failed && !mix_failed ? 1 : 0;
  }

  bool shows_higher() const { return (ratio(2.0 / 3) + ratio(0.8) + ratio(0.95)) / 3 >= odds_of_higher; }

  // Whether even the smallest of those effects fits badly, or the difference is 2.5 standard errors below `difference`.
  bool rules_out(double difference) const {
    return ratio(2.0 / 3) <= 1 / odds_of_equal ||
           wins_ - losses_ + 2.5 * std::sqrt(wins_ + losses_ + 2) < difference * pairs_;
  }

 private:
  double ratio(double share) const { return std::exp(wins_ * std::log(2 * share) + losses_ * std::log(2 - 2 * share)); }

  double pairs_ = 0;
  double wins_ = 0;
  double losses_ = 0;
};

}  // namespace

Rate rate_of(std::size_t failures, std::size_t runs) {
  if (runs == 0) return {};
  constexpr double z = 1.959964;
  const auto failed = static_cast<double>(failures);
  const auto total = static_cast<double>(runs);
  const double centre = (failed + z * z / 2) / (total + z * z);
  const double margin = z * std::sqrt(failed * (total - failed) / total + z * z / 4) / (total + z * z);
  return {failures, runs, failures == 0 ? 0 : centre - margin, failures == runs ? 1 : centre + margin};
}

RateTests::RateTests(const Problem& problem, const Oracle& oracle)
    : problem_(problem), oracle_(oracle), all_(problem.known), read_(std::vector<Observation>()) {}

Comparison RateTests::compare(const Set& mix, const Set& control, double least_difference) {
  // Trials 2k and 2k + 1 of the log form a pair, so that the pairs do not depend on the width.
  const auto plan = [&](std::size_t trial) {
    return Round::Trial{draw(trial / 2, 2) == trial % 2 ? mix : control, true};
  };
  PairedTest test;
  std::array<Tally, 2> tallies;
  std::array<std::optional<bool>, 2> failed;
  while (tallies[0].runs() < most_pairs || tallies[1].runs() < most_pairs) {
    if (read_.trials().size() % 2 == 0) failed = {};
    const History::Entry* trial = next_trial(plan);
    if (trial == nullptr) return Comparison::unresolved;
    if (trial->tally->mix != mix && trial->tally->mix != control) continue;
    const std::size_t side = trial->tally->mix == mix ? 0 : 1;
    tallies[side].add(trial->verdict);
    if (cannot_be_tested(tallies[side], 5)) return Comparison::unresolved;
    if (trial->verdict != Verdict::unresolved) failed[side] = trial->verdict == Verdict::fail;
    if (!failed[0] || !failed[1]) continue;
    test.add(*failed[0], *failed[1]);
    if (test.shows_higher()) return Comparison::higher;
    if (test.rules_out(least_difference)) break;
  }
  return Comparison::not_higher;
}

// Wald's sequential probability ratio test of the high rate against the low one.
Verdict RateTests::classify(const Set& mix, const Levels& levels) {
  Tally tally;
  double ratio = 1;
  while (ratio < odds_of_fail && ratio > 1 / odds_of_pass && tally.runs() < most_runs_to_classify) {
    const History::Entry* trial = next_trial([&](std::size_t) { return Round::Trial{mix, false}; });
    if (trial == nullptr) return Verdict::unresolved;
    if (trial->tally->mix != mix) continue;
    tally.add(trial->verdict);
    if (cannot_be_tested(tally, 3)) return Verdict::unresolved;
    if (trial->verdict == Verdict::fail) ratio *= levels.high / levels.low;
    if (trial->verdict == Verdict::pass) ratio *= (1 - levels.high) / (1 - levels.low);
  }
  return ratio >= odds_of_fail ? Verdict::fail : Verdict::pass;
}

Rate RateTests::rate(const Set& mix) const {
  const Tally& tally = read_.of(mix);
  return rate_of(tally.failures, tally.failures + tally.passes);
}

void RateTests::report(std::size_t suspects, double trials_left) {
  suspects_ = suspects;
  expected_trials_ = static_cast<double>(read_.trials().size()) + trials_left;
}

const History::Entry* RateTests::next_trial(const std::function<Round::Trial(std::size_t)>& plan) {
  const std::size_t number = read_.trials().size();
  if (number == all_.trials().size() && !oracle_stopped_) {
    const std::size_t width = std::max<std::size_t>(problem_.width, 1);
    Round round{.open = suspects_,
                .rounds_left = (expected_trials_ - static_cast<double>(number)) / static_cast<double>(width)};
    while (round.trials.size() < width) round.trials.push_back(plan(number + round.trials.size()));
    oracle_stopped_ = !run_round(round, problem_, oracle_, all_);
  }
  stopped_ = number == all_.trials().size();
  if (stopped_) return nullptr;
  const History::Entry& trial = all_.trials()[number];
  read_.add(trial.tally->mix, trial.verdict, trial.hurried);
  return &trial;
}

}  // namespace reprobox::search

// Scripts that fail at times on both sides.
#include <algorithm>

#include "tests/search_model/model.hpp"
#include "tests/support/support.hpp"

namespace reprobox::search::model {
namespace {

Problem rate_problem(std::size_t deltas, std::size_t width = 1) {
  Problem problem = even_problem(deltas, width);
  problem.by_rate = true;
  return problem;
}

// Newcombe's worked examples of the Wilson interval, and no runs at all.
TEST(Rate, HasTheWilsonInterval) {
  EXPECT_NEAR(rate_of(81, 263).low, 0.2553, 1e-4);
  EXPECT_NEAR(rate_of(81, 263).high, 0.3662, 1e-4);
  EXPECT_EQ(rate_of(0, 20).low, 0);
  EXPECT_NEAR(rate_of(0, 20).high, 0.1611, 1e-4);
  EXPECT_EQ(rate_of(29, 29).high, 1);
  EXPECT_EQ(std::pair(rate_of(0, 0).low, rate_of(0, 0).high), std::pair(0.0, 1.0));
}

TEST(ByRate, FindsOneDeltaAPairOrTwoCauses) {
  Random random(1);
  for (const Indices& sizes : {Indices{1}, {2}, {1, 1}}) {
    int right = 0;
    for (int search = 0; search < 10; ++search) {
      const Problem problem = rate_problem(30, search % 2 == 0 ? 1 : 5);
      const std::vector<Indices> causes = pick_causes(random, 30, sizes);
      Runner runner{at_rates(random, 0.05, 0.4, causes)};
      const Grade outcome = grade(problem, runner, find_causes(problem, runner.oracle()), causes);
      EXPECT_NE(outcome, Grade::wrong);
      right += outcome == Grade::right ? 1 : 0;
      EXPECT_EQ(runner.trials.size(), runner.rounds * problem.width);
    }
    EXPECT_GE(right, 9);
  }
}

TEST(ByRate, CausesWhoseRatesAddUpAreListedApart) {
  Random random(2);
  int right = 0;
  for (int search = 0; search < 10; ++search) {
    Runner runner{[&](const Mix& mix) {
      return chance(random, 0.05 + (mix[4] ? 0.35 : 0) + (mix[15] ? 0.35 : 0)) ? Verdict::fail : Verdict::pass;
    }};
    right += find_causes(rate_problem(20), runner.oracle()).causes == std::vector<Indices>{{4}, {15}} ? 1 : 0;
  }
  EXPECT_GE(right, 8);
}

TEST(ByRate, GivesTheRatesThatWereSeen) {
  Random random(3);
  const Problem problem = rate_problem(10);
  Runner runner{at_rates(random, 0.05, 0.4, {{7}})};
  const Rates rates = find_causes(problem, runner.oracle()).rates.value();
  const auto expect_rate = [&](const Rate& rate, const Mix& mix, double truth) {
    EXPECT_EQ(rate.runs, std::ranges::count(runner.trials, mix, &Observation::mix));
    EXPECT_LT(rate.low, truth);
    EXPECT_GT(rate.high, truth);
  };
  expect_rate(rates.good, applied(problem, {}), 0.05);
  expect_rate(rates.bad, taken_back(problem, {}), 0.4);
  expect_rate(rates.causes.at(0), applied(problem, {7}), 0.4);
  expect_rate(rates.fixed, taken_back(problem, {7}), 0.05);
}

TEST(ByRate, EqualRatesAreInconclusiveEvenIfTheyDrift) {
  Random random(4);
  for (int search = 0; search < 20; ++search) {
    Runner runner;
    runner.script = [&](const Mix&) {
      const double rate = search % 2 == 0 ? 0.3 : runner.trials.size() % 50 < 15 ? 0.9 : 0.05;
      return chance(random, rate) ? Verdict::fail : Verdict::pass;
    };
    const Result result = find_causes(rate_problem(20), runner.oracle());
    EXPECT_EQ(result.status, Status::inconclusive);
    EXPECT_FALSE(result.stopped);
    EXPECT_GT(result.rates.value().good.failures, 0);
  }
}

TEST(ByRate, SaysWhichSideCannotBeCompared) {
  const auto status = [](Verdict good, Verdict bad) {
    Runner runner{[=](const Mix& mix) { return mix[0] ? bad : good; }};
    return find_causes(rate_problem(3), runner.oracle()).status;
  };
  EXPECT_EQ(status(Verdict::pass, Verdict::pass), Status::not_reproduced);
  EXPECT_EQ(status(Verdict::pass, Verdict::unresolved), Status::not_reproduced);
  EXPECT_EQ(status(Verdict::unresolved, Verdict::fail), Status::baseline_fails);
  EXPECT_EQ(status(Verdict::fail, Verdict::pass), Status::inconclusive);
  EXPECT_EQ(status(Verdict::fail, Verdict::fail), Status::inconclusive);
  EXPECT_EQ(status(Verdict::pass, Verdict::fail), Status::found);
}

TEST(ByRate, RespectsNeedsAndTakesBackWhatCannotStay) {
  Random random(5);
  Problem problem = rate_problem(12);
  problem.needs.resize(12);
  problem.needs[2] = {7};
  problem.needs[7] = {9};
  const Script rates = at_rates(random, 0.05, 0.5, {{7}});
  Runner runner{[&](const Mix& mix) {
    EXPECT_TRUE((!mix[2] || mix[7]) && (!mix[7] || mix[9]));
    return mix[11] && !mix[7] ? Verdict::unresolved : rates(mix);
  }};
  const Result result = find_causes(problem, runner.oracle());
  EXPECT_EQ(result.causes, std::vector<Indices>{{7}});
  EXPECT_EQ(result.fix, (Indices{7, 11}));
}

TEST(ByRate, ResumesWithTheSameTrials) {
  Random random(6);
  Runner whole{at_rates(random, 0.05, 0.6, {{5}})};
  const Result expected = find_causes(rate_problem(8), whole.oracle());
  ASSERT_EQ(expected.status, Status::found);

  random.seed(6);
  Runner pieces{whole.script, 0};
  Result result{.stopped = true};
  for (Problem problem = rate_problem(8); result.stopped; problem.known = pieces.trials) {
    pieces.budget += 7;
    result = find_causes(problem, pieces.oracle());
    ASSERT_EQ(result.stopped, result.causes.empty() && std::ranges::count(result.suspects, 5) == 1);
  }
  EXPECT_EQ(result.causes, expected.causes);
  EXPECT_TRUE(std::ranges::equal(pieces.trials, whole.trials, {}, &Observation::mix, &Observation::mix));
}

}  // namespace
}  // namespace reprobox::search::model

// Scripts that fail in some runs only, and searches that are stopped and resumed.
#include "tests/search_model/model.hpp"
#include "tests/support/support.hpp"

namespace reprobox::search::model {
namespace {

// With no causes, every mix may fail.
Script at_times(Random& random, double rate, const std::vector<Indices>& causes, Verdict otherwise = Verdict::pass) {
  return [&random, rate, causes, otherwise](const Mix& mix) {
    if (!causes.empty() && !holds_a_cause(mix, causes)) return Verdict::pass;
    return chance(random, rate) ? Verdict::fail : otherwise;
  };
}

struct FlakyCase {
  std::size_t deltas;
  Indices sizes;
  double rate;
  std::size_t width = 1;
  Verdict otherwise = Verdict::pass;
};

// As after `--repeat 300` whose only two failures came early.
TEST(Flaky, EarlyLuckDoesNotMakeARareFailureSeemGone) {
  Problem problem = even_problem(20, 4);
  for (std::size_t run = 0; run < 300; ++run) {
    problem.known.push_back({Mix(20, true), run == 16 || run == 53 ? Verdict::fail : Verdict::pass});
  }
  std::size_t trials = 0;
  Runner silent_at_first{[&](const Mix& mix) {
    ++trials;
    return trials > 600 && trials % 7 == 0 && mix[17] ? Verdict::fail : Verdict::pass;
  }};
  EXPECT_EQ(find_causes(problem, silent_at_first.oracle()).causes, std::vector<Indices>{{17}});
  Runner gone{[](const Mix&) { return Verdict::pass; }};
  EXPECT_THAT(find_causes(problem, gone.oracle()).reason, testing::HasSubstr("stopped showing"));
}

TEST(Flaky, AnswersAreRightInNineteenOfTwentySearches) {
  const std::vector<FlakyCase> cases{{1, {1}, 0.3},
                                     {1, {}, 0.3},
                                     {30, {1}, 0.9},
                                     {30, {1}, 0.3},
                                     {30, {}, 0.3},
                                     {12, {2}, 0.4},
                                     {12, {1, 1}, 0.4},
                                     {8, {1}, 0.08},
                                     {30, {1}, 0.2, 16},
                                     {30, {}, 0.2, 16},
                                     {12, {1}, 0.7, 1, Verdict::unresolved}};
  Random random(3);
  for (const FlakyCase& test : cases) {
    int right = 0;
    for (int search = 0; search < 40; ++search) {
      const Problem problem = even_problem(test.deltas, test.width);
      const std::vector<Indices> causes = pick_causes(random, test.deltas, test.sizes);
      Runner runner{at_times(random, test.rate, causes, test.otherwise)};
      right += grade(problem, runner, find_causes(problem, runner.oracle()), causes) == Grade::right ? 1 : 0;
    }
    EXPECT_GE(right, 38) << "case " << &test - cases.data();
  }
}

TEST(Flaky, IsNoticedWithoutBeingTold) {
  std::size_t runs = 0;
  Runner runner{[&](const Mix& mix) { return mix[0] && ++runs % 2 == 1 ? Verdict::fail : Verdict::pass; }};
  const Result result = find_causes(even_problem(1), runner.oracle());
  EXPECT_EQ(result.status, Status::found);
  EXPECT_TRUE(result.flaky);
}

TEST(Flaky, AFailureWithARhythmAndNoCauseGetsNone) {
  for (const std::size_t period : {2, 3, 4, 5, 7}) {
    std::size_t runs = 0;
    Runner runner{[&](const Mix&) { return ++runs % period == 0 ? Verdict::fail : Verdict::pass; }};
    EXPECT_EQ(find_causes(even_problem(20), runner.oracle()).status, Status::baseline_fails) << period;
  }
}

TEST(Flaky, AFailureThatGoesAwayIsInconclusive) {
  Runner runner;
  runner.script = [&](const Mix&) { return runner.trials.empty() ? Verdict::fail : Verdict::pass; };
  const Result result = find_causes(even_problem(10), runner.oracle());
  EXPECT_EQ(result.status, Status::inconclusive);
  EXPECT_FALSE(result.stopped);
  EXPECT_EQ(result.suspects.size(), 10);
}

TEST(Flaky, ManyOldRunsOfTheBadSideDoNotStandInForControls) {
  Problem problem = even_problem(1);
  for (int run = 0; run < 200; ++run) problem.known.push_back({{true}, run % 2 == 0 ? Verdict::fail : Verdict::pass});
  // The load that brought the failure is gone, so a passing good side proves nothing.
  Runner runner{[](const Mix&) { return Verdict::pass; }};
  EXPECT_EQ(find_causes(problem, runner.oracle()).status, Status::inconclusive);
}

TEST(Confirm, AddsExactlyThatManyRunsToTheSameTrials) {
  for (const double rate : {1.0, 0.4}) {
    for (const std::vector<Indices>& causes : {std::vector<Indices>{{3}}, {{3, 9}}, {{3}, {9}}}) {
      std::size_t without = 0;
      for (const std::size_t confirm : {0, 1, 5, 12}) {
        Random random(6);
        Problem problem = even_problem(12);
        problem.confirm = confirm;
        Runner runner{at_times(random, rate, causes)};
        EXPECT_EQ(find_causes(problem, runner.oracle()).causes, causes);
        if (confirm == 0) without = runner.trials.size();
        EXPECT_EQ(runner.trials.size(), without + confirm);
      }
    }
  }
}

TEST(Confirm, RunsTheCauseTheFixAndTheGoodSideSideBySide) {
  Problem problem = even_problem(30, 16);
  Runner first{failing_on({{3}})};
  find_causes(problem, first.oracle());
  problem.known = first.trials;
  problem.confirm = 12;
  Runner more{first.script};
  EXPECT_EQ(find_causes(problem, more.oracle()).status, Status::found);
  EXPECT_EQ(more.rounds, 1);
  const auto runs = [&](const Mix& mix) { return std::ranges::count(more.trials, mix, &Observation::mix); };
  EXPECT_EQ(runs(applied(problem, {3})), 6);
  EXPECT_EQ(runs(taken_back(problem, {3})), 3);
  EXPECT_EQ(runs(applied(problem, {})), 3);
}

TEST(Confirm, LeavesOutTheControlsThatAreRunElsewhereAndNoRunOfTheCause) {
  Problem problem = even_problem(30);
  Runner first{failing_on({{3}})};
  find_causes(problem, first.oracle());
  problem.known = first.trials;
  problem.confirm = 8;
  for (const auto& [elsewhere, controls] : {std::pair(0, 4), std::pair(3, 1), std::pair(9, 0)}) {
    problem.controls_elsewhere = elsewhere;
    Runner more{first.script};
    EXPECT_EQ(find_causes(problem, more.oracle()).status, Status::found);
    EXPECT_EQ(std::ranges::count(more.trials, Verdict::fail, &Observation::verdict), 4);
    EXPECT_EQ(std::ranges::count(more.trials, Verdict::pass, &Observation::verdict), controls);
  }
}

TEST(Confirm, OneDeltaOf200TakesAtMost26TrialsEvenIfTheBadSideRanTwiceBefore) {
  Problem problem = even_problem(200);
  problem.confirm = 12;
  problem.known = {{Mix(200, true), Verdict::fail}, {Mix(200, true), Verdict::fail}, {Mix(200, false), Verdict::pass}};
  double trials = 0;
  for (std::size_t cause = 2; cause < 200; cause += 5) {
    Runner runner{failing_on({{cause}})};
    EXPECT_EQ(find_causes(problem, runner.oracle()).causes, std::vector<Indices>{{cause}});
    trials += static_cast<double>(problem.known.size() + runner.trials.size());
  }
  EXPECT_LE(trials / 40, 26);
}

// Without these runs, about one search in thirty names a cause.
TEST(Confirm, AScriptThatFailsAtRandomGetsNoCause) {
  Random random(4);
  Problem problem = even_problem(30);
  problem.confirm = 12;
  for (const double rate : {0.3, 0.5, 0.7, 0.9}) {
    for (int search = 0; search < 100; ++search) {
      Runner runner{at_times(random, rate, {})};
      ASSERT_EQ(find_causes(problem, runner.oracle()).status, Status::baseline_fails) << rate;
    }
  }
}

TEST(Hangs, AMixThatWasOnlySlowIsNoCause) {
  std::size_t trials = 0;
  const Oracle oracle = [&](std::span<const Probe> probes, const Progress&) {
    ++trials;
    const Probe& probe = probes.front();
    return std::vector{probe.mix[6] || (probe.mix[0] && !probe.confirms) ? Verdict::fail : Verdict::pass};
  };
  const Result result = find_causes(even_problem(10), oracle);
  EXPECT_EQ(result.status, Status::found) << result.reason;
  EXPECT_EQ(result.causes, std::vector<Indices>{{6}});
  EXPECT_FALSE(result.flaky);
  EXPECT_LE(trials, 100);
}

TEST(Resuming, AfterEveryTrialRunsTheSameTrials) {
  Problem fresh = even_problem(16);
  fresh.confirm = 12;
  for (const double rate : {1.0, 0.4}) {
    const std::vector<Indices> causes{{2, 11}, {7}};
    Random random(5);
    Runner whole{at_times(random, rate, causes)};
    const Result expected = find_causes(fresh, whole.oracle());

    random.seed(5);
    Runner pieces{at_times(random, rate, causes), 0};
    Result result{.stopped = true};
    for (Problem problem = fresh; result.stopped; problem.known = pieces.trials) {
      ++pieces.budget;
      result = find_causes(problem, pieces.oracle());
      ASSERT_EQ(result.stopped, result.causes.empty() && !result.suspects.empty());
    }
    EXPECT_EQ(result.status, Status::found);
    EXPECT_EQ(result.causes, expected.causes);
    EXPECT_EQ(result.fix, expected.fix);
    ASSERT_EQ(pieces.trials.size(), whole.trials.size());
    for (std::size_t i = 0; i < whole.trials.size(); ++i) EXPECT_EQ(pieces.trials[i].mix, whole.trials[i].mix);
  }
}

TEST(Resuming, WithOtherWorkersAndPriorsNeedsNoTrialOnceDone) {
  Runner first{failing_on({{3, 70}})};
  const Result expected = find_causes(even_problem(100, 8), first.oracle());
  Problem problem = even_problem(100);
  problem.priors[70] = 5;
  problem.known = first.trials;
  Runner second{first.script};
  EXPECT_EQ(find_causes(problem, second.oracle()).causes, expected.causes);
  EXPECT_TRUE(second.trials.empty());
}

}  // namespace
}  // namespace reprobox::search::model

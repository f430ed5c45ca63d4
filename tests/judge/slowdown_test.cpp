#include <cmath>
#include <random>

#include "runner/trial/judge/judge.hpp"
#include "tests/support/support.hpp"

namespace reprobox {
namespace {

// The time of the nth run, for a trial that costs this much.
using Timing = std::function<double(double cost, std::size_t n)>;

// A machine on which nothing runs and no time goes by. A trial of no cost exits 1.
class Simulated final : public Executor {
 public:
  explicit Simulated(Timing timing) : timing_(std::move(timing)) {}

  std::size_t width() const override { return 8; }
  void run(std::span<const Trial> trials, const Done& done) override {
    ASSERT_EQ(trials.size(), 1U) << "timed trials must not run side by side";
    const Seconds time{timing_(trials[0].environment.at("env:COST"), runs_++)};
    sandbox::Outcome outcome{.kind = sandbox::Kind::pass, .exit = 0, .duration = time};
    if (time > trials[0].timeout) outcome = {.kind = sandbox::Kind::timeout, .duration = trials[0].timeout};
    if (time == Seconds(0)) outcome = {.kind = sandbox::Kind::fail, .exit = 1};
    done(0, {outcome});
  }

 private:
  Timing timing_;
  std::size_t runs_ = 0;
};

Trial costing(double cost) {
  return {.environment = {{"env:COST", cost}, {"env:OTHER", "1"}}, .timeout = Seconds(1e6)};
}

struct Timed {
  explicit Timed(Timing timing, Budget budget = {}) : runner(std::make_unique<Simulated>(std::move(timing)), budget) {
    Trial good = costing(1);
    good.environment.erase("env:OTHER");
    judge.learn_reference(good);
  }
  Verdict verdict(double cost) { return judge.run({costing(cost)}).at(0).verdict; }

  TrialRunner runner;
  Judge judge{runner, {.slower = 1.5}};
};

double exactly(double cost, std::size_t /*n*/) { return cost; }

// Of 1,000 first verdicts, where each time is multiplied by a log-normal noise.
int slowdowns_seen(double cost, double sigma) {
  std::mt19937 random(7);
  std::lognormal_distribution<double> noise(0, sigma);
  int seen = 0;
  for (int test = 0; test < 1000; ++test) {
    Timed timed([&](double own, std::size_t) { return own * noise(random); });
    seen += timed.verdict(cost) == Verdict::fail ? 1 : 0;
  }
  return seen;
}

TEST(Slowdowns, OnlyTheFactorOrMoreFails) {
  Timed timed(exactly);
  const JudgedTrial slow = timed.judge.run({costing(3)}).at(0);
  EXPECT_EQ(slow.verdict, Verdict::fail);
  EXPECT_TRUE(slow.failure.value().is_slowdown);
  EXPECT_THAT(slow.failure->summary, testing::HasSubstr("3.00 times as long"));
  EXPECT_EQ(timed.verdict(1.4), Verdict::pass);
  EXPECT_EQ(timed.verdict(1.6), Verdict::fail);
  EXPECT_EQ(timed.verdict(0), Verdict::unresolved);
  EXPECT_EQ(timed.judge.run({costing(1), costing(2), costing(1)}).size(), 3U);
}

TEST(Slowdowns, AQuietMachineNeedsFewRuns) {
  Timed timed(exactly);
  timed.verdict(3);
  EXPECT_EQ(timed.runner.count(), 16U);
  timed.verdict(1);
  EXPECT_EQ(timed.runner.count(), 18U);
  timed.verdict(3);
  EXPECT_EQ(timed.runner.count(), 22U);
}

TEST(Slowdowns, NoiseIsNoSlowdown) {
  EXPECT_EQ(slowdowns_seen(1, 0.2), 0);
  EXPECT_LE(slowdowns_seen(1, 1), 10);
  EXPECT_LE(slowdowns_seen(1, 2), 10);
}

TEST(Slowdowns, NoiseDoesNotHideOne) { EXPECT_GE(slowdowns_seen(3, 0.3), 990); }

TEST(Slowdowns, DriftIsNoSlowdown) {
  const std::vector<Timing> machines{[](double cost, std::size_t n) { return n == 0 ? cost : 4 * cost; },
                                     [](double cost, std::size_t n) { return cost * std::pow(1.6, n % 20); },
                                     [](double cost, std::size_t n) { return n % 2 == 1 ? 3 * cost : cost; }};
  for (const Timing& machine : machines) EXPECT_EQ(Timed(machine).verdict(1), Verdict::pass);
}

TEST(Slowdowns, AVerySlowRunIsNotWaitedFor) {
  Timed timed(exactly);
  EXPECT_THAT(timed.judge.run({costing(1000)}).at(0).measurement, testing::StartsWith("at least 15.00 times"));
}

TEST(Slowdowns, ASpentBudgetGivesNoVerdict) {
  Timed timed(exactly, {.trials = 6});
  EXPECT_THAT(timed.judge.run({costing(3)}), testing::IsEmpty());
  EXPECT_FALSE(timed.judge.knows_failure());
}

}  // namespace
}  // namespace reprobox

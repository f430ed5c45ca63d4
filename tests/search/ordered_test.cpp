#include "runner/search/ordered.hpp"

#include <cmath>

#include "tests/search_model/model.hpp"
#include "tests/support/support.hpp"

namespace reprobox::search::model {
namespace {

struct Releases {
  std::function<Verdict(std::size_t)> verdict;
  std::size_t budget = 100'000;
  std::vector<PositionTrial> trials;

  Boundary search(const OrderedProblem& problem) {
    return find_boundary(problem, [&](std::span<const std::size_t> releases) {
      std::vector<Verdict> verdicts;
      for (const std::size_t release : releases.first(std::min(releases.size(), budget - trials.size()))) {
        verdicts.push_back(verdict(release));
        trials.push_back({release, verdicts.back()});
      }
      return verdicts;
    });
  }
};

TEST(Ordered, FindsEveryBoundaryInLogarithmicTrials) {
  for (const std::size_t count : {2, 3, 33}) {
    for (std::size_t bad = 1; bad < count; ++bad) {
      Releases releases{[&](std::size_t release) { return release >= bad ? Verdict::fail : Verdict::pass; }};
      const Boundary boundary = releases.search({count});
      EXPECT_EQ(std::pair(boundary.last_good, boundary.first_bad), std::pair(bad - 1, bad));
      EXPECT_LE(releases.trials.size(), std::ceil(std::log2(count - 1)) + (bad > 1 ? 3 : 0));
    }
  }
}

TEST(Ordered, TriesLikelyPositionsFirstAndStillFindsAnyBoundary) {
  for (const std::size_t width : {1, 2, 5}) {
    for (std::size_t bad = 1; bad < 130; ++bad) {
      Releases releases{[&](std::size_t release) { return release >= bad ? Verdict::fail : Verdict::pass; }};
      const Boundary boundary = releases.search({.positions = 130, .width = width, .likely = {20, 57, 101}});
      EXPECT_EQ(std::pair(boundary.last_good, boundary.first_bad), std::pair(bad - 1, bad));
      const bool was_likely = bad == 20 || bad == 57 || bad == 101;
      if (width == 1) {
        EXPECT_LE(releases.trials.size(), was_likely ? 6U : 12U) << bad;
      }
    }
  }
}

TEST(Ordered, LeavesExactlyTheUnresolvedReleasesOpen) {
  Random random(9);
  for (int round = 0; round < 200; ++round) {
    const std::size_t bad = 1 + random() % 19;
    std::vector<Verdict> table;
    for (std::size_t release = 0; release < 20; ++release) {
      const bool skipped = release % 19 != 0 && chance(random, 0.4);
      table.push_back(skipped ? Verdict::unresolved : release >= bad ? Verdict::fail : Verdict::pass);
    }
    const Boundary boundary = Releases{[&](std::size_t release) { return table[release]; }}.search(
        {20, 1, {}, 1 + random() % 4, 32, {1 + random() % 9, 12}});
    EXPECT_EQ(table[boundary.last_good], Verdict::pass);
    EXPECT_EQ(table[boundary.first_bad], Verdict::fail);
    EXPECT_EQ(boundary.skipped.size(), boundary.first_bad - boundary.last_good - 1);
    for (const std::size_t release : boundary.skipped) EXPECT_EQ(table[release], Verdict::unresolved);
  }
}

TEST(Ordered, IsRightAboutAFlakyFailureEvenIfTheRateWasOverestimated) {
  Random random(10);
  int right = 0;
  for (int round = 0; round < 200; ++round) {
    const std::size_t bad = 1 + random() % 19;
    Releases releases{
        [&](std::size_t release) { return release >= bad && chance(random, 0.25) ? Verdict::fail : Verdict::pass; }};
    const Boundary boundary = releases.search({20, 0.35});
    right += boundary.first_bad == bad && boundary.last_good == bad - 1 ? 1 : 0;
  }
  EXPECT_GE(right, 194);
}

// libopenblas 0.3.10 always overruns a small thread stack, but 0.3.9 gets by in about one run of ten.
TEST(Ordered, ALuckyPassDoesNotMakeAReleaseGood) {
  int runs = 0;
  Releases releases{[&](std::size_t) { return ++runs == 1 ? Verdict::pass : Verdict::fail; }};
  const Boundary boundary = releases.search({3});
  EXPECT_FALSE(boundary.stopped);
  EXPECT_EQ(std::pair(boundary.last_good, boundary.first_bad), std::pair(0UL, 1UL));
}

TEST(Ordered, IsRightWhereOnlyTheBadEndAlwaysFails) {
  Random random(11);
  int right = 0;
  for (int round = 0; round < 500; ++round) {
    const std::size_t bad = 1 + random() % 18;
    Releases releases{[&](std::size_t release) {
      return release == 19 || (release >= bad && chance(random, 0.7)) ? Verdict::fail : Verdict::pass;
    }};
    const Boundary boundary = releases.search({20, 1, {}, 1 + random() % 4});
    right += !boundary.stopped && boundary.first_bad == bad && boundary.last_good == bad - 1 ? 1 : 0;
  }
  EXPECT_GE(right, 485);
}

TEST(Ordered, IsNotDoneUntilTheLastGoodReleaseHasPassedAgain) {
  Releases releases{[](std::size_t) { return Verdict::pass; }, 1};
  EXPECT_TRUE(releases.search({3}).stopped);
  releases.budget = 100;
  EXPECT_FALSE(releases.search({3, 1, releases.trials, 16}).stopped);
  EXPECT_EQ(releases.trials.size(), 4);
}

TEST(Ordered, EndsIfTheLastGoodReleaseTurnsUnresolved) {
  int runs = 0;
  Releases releases{[&](std::size_t) { return ++runs == 1 ? Verdict::pass : Verdict::unresolved; }, 100};
  EXPECT_FALSE(releases.search({3}).stopped);
}

TEST(Ordered, GivesATrueRangeWhenStoppedAndGoesOnFromThere) {
  Releases releases{[](std::size_t release) { return release >= 40 ? Verdict::fail : Verdict::pass; }, 3};
  const Boundary range = releases.search({65});
  EXPECT_TRUE(range.stopped);
  EXPECT_EQ(std::pair(range.last_good, range.first_bad), std::pair(32UL, 40UL));
  releases.budget = 9;
  const Boundary exact = releases.search({65, 1, releases.trials});
  EXPECT_FALSE(exact.stopped);
  EXPECT_EQ(exact.last_good, 39);
}

TEST(Ordered, ClearsNothingIfAFlakyFailureGoesAway) {
  const Boundary boundary = Releases{[](std::size_t) { return Verdict::pass; }}.search({10, 0.5});
  EXPECT_TRUE(boundary.stopped);
  EXPECT_EQ(std::pair(boundary.last_good, boundary.first_bad), std::pair(0UL, 9UL));
}

constexpr std::size_t huge = std::size_t{1} << 40;

TEST(Ordered, HalvesAHugeRange) {
  for (const std::size_t bits : {40, 63}) {
    const std::size_t count = std::size_t{1} << bits;
    for (const std::size_t bad : {std::size_t{1}, std::size_t{300}, count / 3, count - 1}) {
      for (const std::size_t width : {1, 7}) {
        Releases numbers{[&](std::size_t number) { return number >= bad ? Verdict::fail : Verdict::pass; }};
        const Boundary boundary = numbers.search({.positions = count, .width = width});
        EXPECT_EQ(std::pair(boundary.last_good, boundary.first_bad), std::pair(bad - 1, bad));
        EXPECT_LE(numbers.trials.size(), (width == 1 ? bits : (bits / 3 + 1) * width) + 3);
      }
    }
  }
}

TEST(Ordered, FindsAFlakyBoundaryAnywhereInAHugeRange) {
  Random random(12);
  for (const std::size_t bad : {std::size_t{1}, huge / 3, huge - 1}) {
    Releases numbers{
        [&](std::size_t number) { return number >= bad && chance(random, 0.4) ? Verdict::fail : Verdict::pass; }};
    const Boundary boundary = numbers.search({huge, 0.4});
    EXPECT_FALSE(boundary.stopped);
    EXPECT_EQ(std::pair(boundary.last_good, boundary.first_bad), std::pair(bad - 1, bad));
  }
}

TEST(Ordered, JumpsOverAHugeUnresolvedStretchOrFindsItsEdges) {
  const std::size_t first = huge / 4 + 5;
  const std::size_t last = huge / 2 + 77;
  for (const double rate : {1.0, 0.5}) {
    for (const std::size_t bad : {first - 9, huge / 3, last + 9}) {
      Random random(13);
      Releases numbers{[&](std::size_t number) {
        if (number >= first && number <= last) return Verdict::unresolved;
        return number >= bad && chance(random, rate) ? Verdict::fail : Verdict::pass;
      }};
      const Boundary boundary = numbers.search({huge, rate});
      EXPECT_FALSE(boundary.stopped);
      EXPECT_EQ(std::pair(boundary.last_good, boundary.first_bad),
                bad == huge / 3 ? std::pair(first - 1, last + 1) : std::pair(bad - 1, bad));
      EXPECT_LE(numbers.trials.size(), rate == 1 ? 125 : 600);
    }
  }
}

TEST(Ordered, EndsWhereNothingBetweenTheEndsCanBeTested) {
  Releases numbers{[](std::size_t) { return Verdict::unresolved; }};
  const Boundary boundary = numbers.search({huge});
  EXPECT_FALSE(boundary.stopped);
  EXPECT_EQ(std::pair(boundary.last_good, boundary.first_bad), std::pair(0UL, huge - 1));
  EXPECT_EQ(boundary.skipped.size(), numbers.trials.size());
  EXPECT_LE(numbers.trials.size(), 32 + 2 * 40);
}

}  // namespace
}  // namespace reprobox::search::model

#include "runner/search/releases.hpp"

#include "tests/search_model/model.hpp"
#include "tests/support/support.hpp"

namespace reprobox::search::model {
namespace {

struct Releases {
  std::function<Verdict(std::size_t)> verdict;
  std::size_t budget = 100'000;
  std::vector<ReleaseTrial> trials;

  Boundary walk(const Walk& walk) {
    return walk_releases(walk, [&](std::span<const std::size_t> releases) {
      std::vector<Verdict> verdicts;
      for (const std::size_t release : releases.first(std::min(releases.size(), budget - trials.size()))) {
        verdicts.push_back(verdict(release));
        trials.push_back({release, verdicts.back()});
      }
      return verdicts;
    });
  }
};

TEST(ReleaseWalk, FindsEveryBoundaryInLogarithmicTrials) {
  for (const std::size_t count : {2, 3, 33}) {
    for (std::size_t bad = 1; bad < count; ++bad) {
      Releases releases{[&](std::size_t release) { return release >= bad ? Verdict::fail : Verdict::pass; }};
      const Boundary boundary = releases.walk({count});
      EXPECT_EQ(std::pair(boundary.last_good, boundary.first_bad), std::pair(bad - 1, bad));
      EXPECT_LE(releases.trials.size(), std::ceil(std::log2(count - 1)) + (bad > 1 ? 3 : 0));
    }
  }
}

TEST(ReleaseWalk, LeavesExactlyTheUnresolvedReleasesOpen) {
  Random random(9);
  for (int round = 0; round < 200; ++round) {
    const std::size_t bad = 1 + random() % 19;
    std::vector<Verdict> table;
    for (std::size_t release = 0; release < 20; ++release) {
      const bool skipped = release % 19 != 0 && chance(random, 0.4);
      table.push_back(skipped ? Verdict::unresolved : release >= bad ? Verdict::fail : Verdict::pass);
    }
    const Boundary boundary =
        Releases{[&](std::size_t release) { return table[release]; }}.walk({20, 1, {}, 1 + random() % 4});
    EXPECT_EQ(table[boundary.last_good], Verdict::pass);
    EXPECT_EQ(table[boundary.first_bad], Verdict::fail);
    for (std::size_t i = boundary.last_good + 1; i < boundary.first_bad; ++i) EXPECT_EQ(table[i], Verdict::unresolved);
  }
}

TEST(ReleaseWalk, IsRightAboutAFlakyFailureEvenIfTheRateWasOverestimated) {
  Random random(10);
  int right = 0;
  for (int round = 0; round < 200; ++round) {
    const std::size_t bad = 1 + random() % 19;
    Releases releases{
        [&](std::size_t release) { return release >= bad && chance(random, 0.25) ? Verdict::fail : Verdict::pass; }};
    const Boundary boundary = releases.walk({20, 0.35});
    right += boundary.first_bad == bad && boundary.last_good == bad - 1 ? 1 : 0;
  }
  EXPECT_GE(right, 194);
}

// libopenblas 0.3.10 always overruns a small thread stack, but 0.3.9 gets by in about one run of ten.
TEST(ReleaseWalk, ALuckyPassDoesNotMakeAReleaseGood) {
  int runs = 0;
  Releases releases{[&](std::size_t) { return ++runs == 1 ? Verdict::pass : Verdict::fail; }};
  const Boundary boundary = releases.walk({3});
  EXPECT_FALSE(boundary.stopped);
  EXPECT_EQ(std::pair(boundary.last_good, boundary.first_bad), std::pair(0UL, 1UL));
}

TEST(ReleaseWalk, IsRightWhereOnlyTheBadEndAlwaysFails) {
  Random random(11);
  int right = 0;
  for (int round = 0; round < 500; ++round) {
    const std::size_t bad = 1 + random() % 18;
    Releases releases{[&](std::size_t release) {
      return release == 19 || (release >= bad && chance(random, 0.7)) ? Verdict::fail : Verdict::pass;
    }};
    const Boundary boundary = releases.walk({20, 1, {}, 1 + random() % 4});
    right += !boundary.stopped && boundary.first_bad == bad && boundary.last_good == bad - 1 ? 1 : 0;
  }
  EXPECT_GE(right, 485);
}

TEST(ReleaseWalk, IsNotDoneUntilTheLastGoodReleaseHasPassedAgain) {
  Releases releases{[](std::size_t) { return Verdict::pass; }, 1};
  EXPECT_TRUE(releases.walk({3}).stopped);
  releases.budget = 100;
  EXPECT_FALSE(releases.walk({3, 1, releases.trials, 16}).stopped);
  EXPECT_EQ(releases.trials.size(), 4);
}

TEST(ReleaseWalk, EndsIfTheLastGoodReleaseTurnsUnresolved) {
  int runs = 0;
  Releases releases{[&](std::size_t) { return ++runs == 1 ? Verdict::pass : Verdict::unresolved; }, 100};
  EXPECT_FALSE(releases.walk({3}).stopped);
}

TEST(ReleaseWalk, GivesATrueRangeWhenStoppedAndGoesOnFromThere) {
  Releases releases{[](std::size_t release) { return release >= 40 ? Verdict::fail : Verdict::pass; }, 3};
  const Boundary range = releases.walk({65});
  EXPECT_TRUE(range.stopped);
  EXPECT_EQ(std::pair(range.last_good, range.first_bad), std::pair(32UL, 40UL));
  releases.budget = 9;
  const Boundary exact = releases.walk({65, 1, releases.trials});
  EXPECT_FALSE(exact.stopped);
  EXPECT_EQ(exact.last_good, 39);
}

TEST(ReleaseWalk, ClearsNothingIfAFlakyFailureGoesAway) {
  const Boundary boundary = Releases{[](std::size_t) { return Verdict::pass; }}.walk({10, 0.5});
  EXPECT_TRUE(boundary.stopped);
  EXPECT_EQ(std::pair(boundary.last_good, boundary.first_bad), std::pair(0UL, 9UL));
}

}  // namespace
}  // namespace reprobox::search::model

// The parts of one delta, of which many mixes are unresolved.
#include <algorithm>

#include "tests/search_model/model.hpp"
#include "tests/support/support.hpp"

namespace reprobox::search::model {
namespace {

TEST(Subset, OfIndependentPartsTakesABinarySearchAndNoRunOfAnEnd) {
  Runner runner{failing_on({{613}})};
  const Shrunk shrunk = find_subset(even_problem(1000), runner.oracle());
  EXPECT_EQ(shrunk.deltas, Indices{613});
  EXPECT_TRUE(shrunk.minimal);
  EXPECT_TRUE(shrunk.entangled.empty());
  EXPECT_LE(runner.trials.size(), 13);
  EXPECT_FALSE(runner.saw(Mix(1000, false), Verdict::pass));
  EXPECT_FALSE(runner.saw(Mix(1000, true), Verdict::fail));
}

TEST(Subset, OfOnePartNeedsNoTrial) {
  Runner runner{failing_on({{0}})};
  EXPECT_EQ(find_subset(even_problem(1), runner.oracle()).deltas, Indices{0});
  EXPECT_TRUE(runner.trials.empty());
}

TEST(Subset, KeepsOnlyTheBracketsAroundTheCause) {
  for (const std::size_t size : {4, 6, 20}) {
    for (const std::size_t first : {std::size_t{0}, std::size_t{120}, 240 - size}) {
      Runner runner{in_blocks(size, first + 2)};
      const Shrunk shrunk = find_subset(even_problem(240, first == 120 ? 3 : 1), runner.oracle());
      EXPECT_TRUE(shrunk.minimal);
      EXPECT_EQ(shrunk.deltas, (Indices{first, first + 2, first + size - 1}));
      EXPECT_EQ(shrunk.entangled, (Indices{first, first + size - 1}));
      EXPECT_LE(runner.trials.size(), size < 20 ? 100 : 500);
    }
  }
}

// Like hunks, where one calls what another adds.
TEST(Subset, KeepsOnlyWhatTheCauseNeedsThoughNobodySaidSo) {
  Random random(1);
  for (int search = 0; search < 10; ++search) {
    std::vector<Indices> pairs = pick_causes(random, 100, Indices(30, 2));
    for (Indices& pair : pairs) std::swap(pair[0], pair[random() % 2]);
    Indices cause = pairs[random() % pairs.size()];
    Runner runner{[&](const Mix& mix) {
      const auto parted = [&](const Indices& pair) { return mix[pair[0]] && !mix[pair[1]]; };
      return std::ranges::any_of(pairs, parted) ? Verdict::unresolved
             : holds(mix, cause)                ? Verdict::fail
                                                : Verdict::pass;
    }};
    std::ranges::sort(cause);
    EXPECT_EQ(find_subset(even_problem(100), runner.oracle()).deltas, cause);
  }
}

TEST(Subset, GivesTheSmallestFailingMixWhenStoppedAndGoesOnFromThere) {
  Runner whole{in_blocks(5, 32)};
  const Shrunk expected = find_subset(even_problem(60), whole.oracle());
  Runner pieces{whole.script, 0};
  Shrunk shrunk;
  for (Problem problem = even_problem(60); !shrunk.minimal; problem.known = pieces.trials) {
    ++pieces.budget;
    shrunk = find_subset(problem, pieces.oracle());
    ASSERT_EQ(shrunk.minimal, pieces.trials.size() == whole.trials.size());
    ASSERT_EQ(whole.script(applied(problem, shrunk.deltas)), Verdict::fail);
    for (const Observation& trial : pieces.trials) {
      ASSERT_TRUE(trial.verdict != Verdict::fail || std::ranges::count(trial.mix, true) >= std::ssize(shrunk.deltas));
    }
  }
  EXPECT_EQ(shrunk.deltas, expected.deltas);
  EXPECT_TRUE(std::ranges::equal(pieces.trials, whole.trials, {}, &Observation::mix, &Observation::mix));
}

TEST(Subset, SaysSoWhereNoPartCanLeave) {
  Runner runner{[](const Mix& mix) { return mix == Mix(12, true) ? Verdict::fail : Verdict::unresolved; }};
  const Shrunk shrunk = find_subset(even_problem(12), runner.oracle());
  EXPECT_EQ(shrunk.deltas.size(), 12);
  EXPECT_EQ(shrunk.entangled, shrunk.deltas);
}

}  // namespace
}  // namespace reprobox::search::model

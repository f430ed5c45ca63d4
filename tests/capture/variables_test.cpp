#include <random>

#include "runner/intake/capture/needed_variables.hpp"
#include "scene.hpp"

namespace reprobox::capture {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Obstacle = VariableTest::Obstacle;
using Names = std::set<std::string>;
using CapturedVariables = Scene;

Strings numbered_names(std::size_t count) {
  Strings names;
  while (names.size() < count) names.push_back(fmt::format("V{}", names.size()));
  return names;
}

EndsAlikeWithout needing(const Names& needed) {
  return [needed](const Names& unset) {
    return std::ranges::none_of(needed, [&](const std::string& name) { return unset.contains(name); });
  };
}

TEST(TestingVariables, FindsExactlyThoseThatAreNeeded) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const Strings names = numbered_names(1 + random() % 100);
    Names needed;
    for (std::size_t left = random() % 4; left > 0; --left) needed.insert(names[random() % names.size()]);
    const VariableTest result = test_variables(names, needing(needed), 80);
    EXPECT_EQ(result.needed, needed);
    EXPECT_EQ(result.obstacle, Obstacle::none);
  }
}

TEST(TestingVariables, TakesOneRunWhereNoneIsNeededAndKeepsToItsLimit) {
  std::size_t runs = 0;
  const auto counting = [&](const Names& needed) {
    runs = 0;
    return [&runs, ends_alike = needing(needed)](const Names& unset) { return ++runs > 0 && ends_alike(unset); };
  };
  const Strings names = numbered_names(100);
  test_variables(names, counting({}), 80);
  EXPECT_EQ(runs, 1);
  EXPECT_EQ(test_variables(names, counting({names.begin(), names.end()}), 20).obstacle, Obstacle::too_many_runs);
  EXPECT_LE(runs, 20);
}

TEST(TestingVariables, KeepsOneOfTwoThatStandInForEachOther) {
  const auto ends_alike = [](const Names& unset) { return !unset.contains("V1") || !unset.contains("V7"); };
  EXPECT_EQ(test_variables(numbered_names(10), ends_alike, 80).needed, Names{"V7"});
}

TEST(TestingVariables, TrustsNoRunOfACommandThatEndsDifferentlyByItself) {
  for (const std::size_t runs_alike : {0, 1}) {
    std::size_t runs = 0;
    const auto ends_alike = [&](const Names& unset) { return unset.empty() && runs++ < runs_alike; };
    const VariableTest result = test_variables(numbered_names(8), ends_alike, 80);
    EXPECT_THAT(result.needed, IsEmpty());
    EXPECT_EQ(result.obstacle, Obstacle::varies);
  }
}

TEST_F(CapturedVariables, KeepTheirValuesOnlyIfHarmlessNeededOrAskedFor) {
  seen_.invocation.variables.insert({{"MAX_TOKENS", "4096"},
                                     {"LD_PRELOAD", "x.so"},
                                     {"DATA", at("project")},
                                     {"MODE", "strict"},
                                     {"ASKED", "for"},
                                     {"ANYTHING", "made-up"},
                                     {"API_TOKEN", "abc"}});
  seen_.variable_test.needed = {"MODE"};
  seen_.outcome.err = "strict and made-up";
  choices_.kept_secrets = {"ASKED"};
  const Draft taken = draft();
  EXPECT_EQ(taken.document["env"], Json({{"MAX_TOKENS", "4096"},
                                         {"LD_PRELOAD", "x.so"},
                                         {"DATA", "/work"},
                                         {"MODE", "strict"},
                                         {"ASKED", "for"},
                                         {"API_TOKEN", "<redacted>"}}));
  EXPECT_EQ(taken.err, "strict and <redacted>");
  EXPECT_THAT(taken.comments.at(""), testing::AllOf(HasSubstr("ANYTHING"), Not(HasSubstr("made-up"))));
}

TEST_F(CapturedVariables, AreNamedOnlyWhereNoRunCanBeConfined) {
  seen_.invocation.variables["MODE"] = "strict";
  seen_.variable_test.obstacle = Obstacle::unconfined;
  const Draft taken = draft();
  EXPECT_THAT(taken.document.dump(), Not(HasSubstr("strict")));
  EXPECT_THAT(taken.withheld, Contains(HasSubstr("MODE, as this host cannot confine")));
}

TEST_F(CapturedVariables, ThatAreSecretMakeTheFileTheyNamePrivate) {
  put_and_read("project/login", "made-up-content\n");
  seen_.invocation.variables["DB_PASSWORD_FILE"] = "login";
  seen_.outcome.out = "read made-up-content";
  const Draft taken = draft();
  EXPECT_THAT(taken.copies, IsEmpty());
  EXPECT_EQ(taken.out, "read <redacted>");
}

}  // namespace
}  // namespace reprobox::capture

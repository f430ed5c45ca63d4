#include "runner/diagnose/explore/changes.hpp"

#include "runner/diagnose/explore/other_versions.hpp"
#include "runner/diagnose/explore/variant.hpp"
#include "runner/model/exploration.hpp"
#include "runner/output/terminal/summary.hpp"
#include "tests/support/support.hpp"

namespace reprobox::explore {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

Origin origin_with(Environment environment, const images::Packages& apt = {}) {
  environment["script"] = "true";
  return {{{"debian:bookworm", "amd64"}, environment},
          {"debian:bookworm", "amd64", {}, {{"apt", apt}}},
          {{"HOME", "/root"}, {"LANG", "C.UTF-8"}}};
}

Strings names_for(const Origin& origin, Goal goal) {
  Strings names;
  for (const Change& change : changes_for(origin, built_in_catalogue(), goal)) names.push_back(change.name);
  return names;
}

Change change_named(const Origin& origin, const std::string& name) {
  const Changes changes = changes_for(origin, built_in_catalogue(), Goal::failure);
  return changes.at(std::ranges::find(changes, name, &Change::name) - changes.begin());
}

TEST(Changes, SuitTheGoalAndTheArchitecture) {
  const Strings breaking = names_for(origin_with({}), Goal::failure);
  EXPECT_THAT(breaking, Contains("no HOME"));
  EXPECT_THAT(breaking, Not(Contains("one CPU")));
  EXPECT_THAT(breaking, Not(Contains("an ARMv8.0 CPU")));
  EXPECT_THAT(names_for(origin_with({}), Goal::pass), Contains("one CPU"));
}

TEST(Changes, ThatChangeNothingAreLeftOut) {
  const Strings names = names_for(origin_with({{"limit:stack", "1M"}}), Goal::failure);
  EXPECT_THAT(names, Not(Contains("a small stack")));
  EXPECT_THAT(names, Not(Contains("Debian 12")));
}

TEST(Changes, TowardsAPassTakeBackTheSidesOwnSettings) {
  const Origin origin = origin_with({{"env:MINE", "1"}, {"setup", "make"}});
  const Changes changes = changes_for(origin, {}, Goal::pass);
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(environment_with(origin, changes), (Environment{{"script", "true"}, {"setup", "make"}}));
}

TEST(Changes, PreloadBeforeWhatIsThereAndInstallOnlyWhatIsMissing) {
  const Origin origin = origin_with({{"env:LD_PRELOAD", "libm.so.6"}}, {{"libgoogle-perftools4t64"}});
  EXPECT_EQ(change_named(origin, "tcmalloc").values.at("env:LD_PRELOAD"), "libtcmalloc.so.4:libm.so.6");
  EXPECT_THAT(change_named(origin, "tcmalloc").installs, ElementsAre());
  EXPECT_THAT(change_named(origin, "jemalloc").installs, ElementsAre("libjemalloc2"));
}

TEST(Groups, HoldEveryChangeOnceAndNoTwoThatClash) {
  const Changes changes = changes_for(origin_with({}), built_in_catalogue(), Goal::failure);
  std::size_t members = 0;
  const std::vector<Changes> groups = compatible_groups(changes);
  for (const Changes& group : groups) {
    std::set<std::string> ids;
    for (const Change& change : group) {
      ++members;
      for (const std::string& id : texts_of(change.ids)) EXPECT_TRUE(ids.insert(id).second) << id;
      EXPECT_TRUE(group.size() == 1 || (change.os.empty() && !change.values.contains("cpu")));
    }
  }
  EXPECT_EQ(members, changes.size());
  EXPECT_LT(groups.size(), changes.size() / 3);
}

TEST(Versions, SpreadOutFromTheInstalledOne) {
  const Strings releases{"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
  EXPECT_THAT(spread_around(releases, 6), ElementsAre("9", "7", "5", "8", "4", "2", "0"));
  EXPECT_THAT(spread_around(releases, 9), ElementsAre("8", "7", "5", "1", "0"));
  EXPECT_THAT(spread_around({"0"}, 0), ElementsAre());
}

TEST(Catalogue, MistakesNameTheirLine) {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"{name: a, change: {limits: {stack: lots}}}", "not a size"},
      {"{name: a, change: {script: x}}", "script"},
      {"{name: a, seeks: luck, preload: x}", "`failure` or `pass`"},
      {"{name: a}", "changes nothing"},
      {"{preload: x}", "no `name`"},
      {"{name: first, preload: x}", "earlier entry"}};
  for (const auto& mistake : mistakes) {
    const std::string text = "topics:\n  mine:\n    - {name: first, preload: y}\n    - " + mistake.first + "\n";
    const Error error = tests::error_of([&] { read_catalogue(text, "mine.yaml"); });
    EXPECT_EQ(error.fault(), Fault::input);
    EXPECT_THAT(error.what(), HasSubstr("mine.yaml:4"));
    EXPECT_THAT(error.what(), HasSubstr(mistake.second));
  }
  EXPECT_THAT(tests::error_of([] { read_catalogue("format: 2\nnew: 1", "x"); }).remedy(), HasSubstr("upgrade"));
}

TEST(Summary, KeepsAStrangersTextPrintable) {
  const std::string loud = "\x1b[2J";
  Record record;
  record.explore = Exploration{.seeks = Goal::failure,
                               .flips = {{{variable_id(loud), nullptr, loud}}},
                               .evidence = {{{loud}, loud, loud, {3, 3}, {3, 0}, loud}},
                               .other_effect = {loud},
                               .not_tried = {{loud, loud}}};
  const std::string text = sections_text(exploration_sections(record));
  EXPECT_THAT(text, HasSubstr("in 3 of 3 runs"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace reprobox::explore

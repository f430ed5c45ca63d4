#include "runner/model/list_value.hpp"

#include <random>

#include "tests/support/support.hpp"

namespace reprobox {
namespace {

Strings changed_items(const Delta& delta) {
  Strings items;
  const ListDelta list = ListDelta::of(delta).value();
  for (const ListDelta::Edit& change : list.edits()) items.push_back((change.in_bad ? "+" : "-") + change.item);
  return items;
}

TEST(ListValue, SplitsAsTheLoaderDoes) {
  EXPECT_EQ(changed_items({"env:LD_PRELOAD", nullptr, "a.so b.so:c.so"}), (Strings{"+a.so", "+b.so", "+c.so"}));
  EXPECT_EQ(changed_items({"env:PATH", "/x:/old", "/a b::/x"}), (Strings{"+/a b", "+", "-/old"}));
}

TEST(ListValue, OfTwoThatSwappedTheOneThatMovedForwardIsTheChange) {
  EXPECT_EQ(changed_items({"env:LD_LIBRARY_PATH", "/lib:/vendor", "/vendor:/lib"}), Strings{"+/vendor"});
}

TEST(ListValue, OtherValuesAreNoLists) {
  EXPECT_FALSE(ListDelta::of({"env:DISPLAY", nullptr, "a:0"}));
  EXPECT_FALSE(ListDelta::of({"env:MODEL_PATH", "/a", "/b"}));
  EXPECT_FALSE(ListDelta::of({"env:PATH", "/a:/b", nullptr}));
}

TEST(ListValue, EveryMixHasEachItemOnceIfItsSideHasIt) {
  std::mt19937 random(3);
  const auto random_list = [&] {
    Strings items{"a", "b", "c", "d", "e", "f"};
    std::ranges::shuffle(items, random);
    items.resize(1 + random() % items.size());
    return items;
  };
  for (int round = 0; round < 1000; ++round) {
    const Strings good = random_list();
    const Strings bad = random_list();
    const ListDelta list = ListDelta::of({"env:PATH", join(good, ":"), join(bad, ":")}).value();
    std::vector<bool> applied;
    Strings expected = good;
    for (const ListDelta::Edit& change : list.edits()) {
      applied.push_back(random() % 2 == 0);
      if (!applied.back()) continue;
      std::erase(expected, change.item);
      if (change.in_bad) expected.push_back(change.item);
    }
    EXPECT_THAT(split(value_text(list.value(applied)), ":"), testing::UnorderedElementsAreArray(expected));
    EXPECT_EQ(list.edits().empty(), good == bad);
  }
}

}  // namespace
}  // namespace reprobox

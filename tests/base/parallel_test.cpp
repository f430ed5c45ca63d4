#include "sandbox/base/parallel.hpp"

#include <latch>

#include "tests/support/support.hpp"

namespace reprobox {
namespace {

TEST(ForEachIndex, VisitsEachOnce) {
  for (const std::size_t threads : {1, 3, 200}) {
    std::vector<int> visits(100);
    for_each_index(visits.size(), threads, [&](std::size_t index) { ++visits[index]; });
    EXPECT_THAT(visits, testing::Each(1));
  }
}

TEST(ForEachIndex, ThrowsTheErrorOfAnyThread) {
  for (const std::size_t failing : {0, 1}) {
    std::latch both_started(2);
    const auto work = [&](std::size_t index) {
      both_started.arrive_and_wait();
      if (index == failing) throw Error(Fault::environment, "broken");
    };
    EXPECT_STREQ(tests::error_of([&] { for_each_index(2, 2, work); }).what(), "broken");
  }
}

TEST(ForEachIndex, StartsNothingAfterAnError) {
  std::size_t last = 0;
  const auto work = [&](std::size_t index) {
    last = index;
    if (index == 4) throw Error(Fault::environment, "broken");
  };
  tests::error_of([&] { for_each_index(10, 1, work); });
  EXPECT_EQ(last, 4);
}

}  // namespace
}  // namespace reprobox

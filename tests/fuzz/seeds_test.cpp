#include "readers.hpp"
#include "tests/support/support.hpp"

namespace reprobox::fuzz {
namespace {

class FuzzSeeds : public testing::TestWithParam<std::string> {};

// A seed that is refused at the door would keep the fuzzer out of the rest. Those named found-* once broke a reader.
TEST_P(FuzzSeeds, AreAcceptedOrRefusedCleanly) {
  std::size_t accepted = 0;
  for (const auto& seed : fs::directory_iterator(tests::source_folder() / "tests/fuzz/seeds" / GetParam())) {
    SCOPED_TRACE(seed.path().native());
    const bool is_accepted = feed(GetParam(), read_file(seed));
    EXPECT_TRUE(is_accepted || seed.path().filename().native().starts_with("found-"));
    accepted += is_accepted ? 1 : 0;
  }
  EXPECT_GT(accepted, 0);
  EXPECT_FALSE(feed(GetParam(), ""));
}

INSTANTIATE_TEST_SUITE_P(Readers, FuzzSeeds,
                         testing::Values("manifest", "pasted", "lock", "tool_lock", "record", "bundle"),
                         [](const auto& reader) { return reader.param; });

}  // namespace
}  // namespace reprobox::fuzz

#include "runner/model/surroundings.hpp"
#include "tests/support/support.hpp"

namespace reprobox::tests {
namespace {

TEST(Moment, IsReadInEachSpelling) {
  for (const char* text : {"2038-01-19T03:14:08Z", "2038-01-19 03:14:08", "2038-01-19t04:14:08.5+01:00",
                           "2038-01-18T22:14:08-0500", " 2038-01-19 3:14:08 UTC\r"}) {
    EXPECT_EQ(parse_moment(text), std::int64_t{1} << 31) << text;
  }
  EXPECT_EQ(clock_setting().read("2024-02-29"), "2024-02-29T00:00:00Z");
}

TEST(Moment, IsRefusedWithTheReason) {
  for (const char* text : {"2023-02-29", "tomorrow", "2040-01-01T24:00", ""})
    EXPECT_THAT(error_of([&] { clock_setting().read(text); }).remedy(), testing::HasSubstr("calendar")) << text;
  for (const char* text : {"1969-12-31", "9999-01-01"})
    EXPECT_THAT(error_of([&] { clock_setting().read(text); }).remedy(), testing::HasSubstr("1970 to 2199")) << text;
}

TEST(Workdir, IsRefusedWithTheReason) {
  const std::map<std::string, std::string> reasons{
      {"app", "slash"}, {"/srv/../etc", "`..`"}, {"/proc/app", "/proc"}, {"/" + std::string(256, 'x'), "255 bytes"}};
  for (const auto& entry : reasons)
    EXPECT_THAT(error_of([&] { workdir_setting().read(entry.first); }).remedy(), testing::HasSubstr(entry.second));
  EXPECT_EQ(workdir_setting().read("//srv/./my app/"), "/srv/my app");
}

TEST(Workdir, IsReplacedOnlyWhereAPathStartsWithIt) {
  EXPECT_EQ(with_folder_replaced("/work '/work/a' file:///work/b /workspace /x/work /work.", "/work", "/srv"),
            "/srv '/srv/a' file:///srv/b /workspace /x/work /srv.");
}

}  // namespace
}  // namespace reprobox::tests

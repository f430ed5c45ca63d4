#include "runner/diagnose/refine/number_scale.hpp"

#include "tests/support/support.hpp"

namespace reprobox::tests {
namespace {

std::optional<NumberScale> scale_between(const std::string& name, const std::string& good, const std::string& bad) {
  return number_scale_of({DeltaId(DeltaKind::env, name), good, bad});
}

std::string halfway(const std::string& good, const std::string& bad) {
  const std::optional<NumberScale> scale = scale_between("AMOUNT", good, bad);
  if (!scale) return "no scale";
  const std::int64_t middle = (*scale->good + *scale->bad) / 2;
  EXPECT_EQ(scale->number(scale->text(middle)), middle);
  return scale->text(middle);
}

TEST(NumberScales, AValueInBetweenIsSpeltLikeTheSides) {
  EXPECT_EQ(halfway("2", "64"), "33");
  EXPECT_EQ(halfway("-10", "2"), "-4");
  EXPECT_EQ(halfway("0.5", "0.75"), "0.62");
  EXPECT_EQ(halfway("30s", "2s"), "16s");
  EXPECT_EQ(halfway("-Xmx1g", "-Xmx64m"), "-Xmx544m");
  EXPECT_EQ(halfway("--max-old-space-size=100", "--max-old-space-size=20"), "--max-old-space-size=60");
}

TEST(NumberScales, WhatIsNoQuantityHasNone) {
  EXPECT_EQ(halfway("1.2.3", "1.2.9"), "no scale");
  EXPECT_EQ(halfway("022", "077"), "no scale");
  EXPECT_EQ(halfway("5s", "9m"), "no scale");
  EXPECT_EQ(halfway("-Xmx1g", "-Xss8m"), "no scale");
  for (const char* name : {"PYTHONHASHSEED", "PGPORT", "APP_PORT", "USER_ID", "CUDA_VISIBLE_DEVICES", "API_VERSION"})
    EXPECT_FALSE(scale_between(name, "1", "90")) << name;
  EXPECT_TRUE(scale_between("REPORT_WIDTH", "1", "90"));
}

}  // namespace
}  // namespace reprobox::tests

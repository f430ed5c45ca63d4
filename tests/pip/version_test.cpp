#include "images/pip/version.hpp"

#include <random>

#include "images/pip/python.hpp"
#include "tests/support/support.hpp"

namespace reprobox::images::pip {
namespace {

TEST(PipVersion, OrdersEveryKindOfRelease) {
  const Strings ascending = split(
      "french-toast 0.9 1.0.dev2 1.0a1.dev1 1.0a1 1.0a12 1.0b2 1.0b2.post3.dev1 1.0b2.post3 1.0rc1 1.0 1.0+abc.5 "
      "1.0+abc.17 1.0+5 1.0.post1.dev3 1.0.post1 1.0.1 1.2 1.10 99999999999999999999999 1!0.1");
  for (std::size_t i = 0; i < ascending.size(); ++i) {
    for (std::size_t j = 0; j < ascending.size(); ++j) {
      EXPECT_EQ(compare_versions(ascending[i], ascending[j]) < 0, i < j) << ascending[i] << " " << ascending[j];
    }
  }
}

TEST(PipVersion, ReadsOtherSpellings) {
  EXPECT_EQ(compare_versions("v1.0.0", "1"), 0);
  EXPECT_EQ(compare_versions("1.01-ALPHA.2", "1.1a2"), 0);
  EXPECT_EQ(compare_versions("1preview", "1rc0"), 0);
  EXPECT_EQ(compare_versions("1.0-3", "1.0.post3"), 0);
}

TEST(PipVersion, MatchesSpecifiers) {
  for (const char* yes : {"1.4.5 ~=1.4.2", "1.9 ~=1.4", "1 ==1.0.*", "2.0+cpu ==2", "2.0+cpu <=2", "1.1a1 ==1.1.*",
                          "1.5 >=1,!=1.4.*,<2", "2.0a1 <2.0b1", "2.post2 >2.post1", "odd ===ODD"}) {
    EXPECT_TRUE(satisfies(split(yes)[0], split(yes)[1])) << yes;
  }
  for (const char* no : {"1.5 ~=1.4.2", "2 ~=1.4", "1.10 ==1.1.*", "2 ==2+cpu", "2.0rc1 <2", "2.post1 >2", "2+cpu >2",
                         "1.0 ===1", "1!1 ==1.*", "1 ~=1!"}) {
    EXPECT_FALSE(satisfies(split(no)[0], split(no)[1])) << no;
  }
}

TEST(PipVersion, SpecifiersAgreeWithTheOrder) {
  std::mt19937 random(440);
  const Strings tails{"", "", "a1", "rc2", ".post1", ".dev0", ".0", ".1"};
  const auto any = [&] { return fmt::format("{}.{}{}", random() % 2, random() % 3, tails[random() % tails.size()]); };
  for (int round = 0; round < 500; ++round) {
    const std::string version = any(), bound = any();
    EXPECT_EQ(satisfies(version, ">=" + bound), compare_versions(version, bound) >= 0);
    EXPECT_EQ(satisfies(version, "!=" + bound), compare_versions(bound, version) != 0);
  }
}

TEST(PipTags, TellWhichPythonsAWheelSuits) {
  const auto wheel = [](const char* build) { return Package{"x", "1", build, "", "", 0, {}, {}}; };
  EXPECT_TRUE(suits(wheel("py2.py3-none-any"), {"3.6.15", false, "arm64"}));
  EXPECT_TRUE(suits(wheel("cp37-abi3-manylinux2014_aarch64"), {"3.12.1", false, "arm64"}));
  EXPECT_TRUE(suits(wheel("1-cp311-cp311-manylinux1_x86_64"), {"3.11.2", false, "amd64"}));
  EXPECT_FALSE(suits(wheel("cp37-abi3-manylinux2014_aarch64"), {"3.6.15", false, "arm64"}));
  EXPECT_FALSE(suits(wheel("cp31-cp31-linux_x86_64"), {"3.11.2", false, "amd64"}));
  EXPECT_FALSE(suits(wheel("cp37-abi3-manylinux1_x86_64"), {"3.13.1", true, "amd64"}));
  EXPECT_FALSE(suits(wheel("cp313-cp313-manylinux1_x86_64"), {"3.13.1", true, "amd64"}));
  EXPECT_FALSE(suits(wheel("cp313-cp313t-manylinux1_x86_64"), {"3.13.1", false, "amd64"}));
  EXPECT_TRUE(suits(wheel("cp313-cp313t-manylinux1_x86_64"), {"3.13.1", true, "amd64"}));
  EXPECT_FALSE(suits(wheel("py3-none-manylinux1_x86_64"), {"3.11.2", false, "arm64"}));
}

}  // namespace
}  // namespace reprobox::images::pip

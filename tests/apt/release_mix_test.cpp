// One release's root with packages of another, solved by the real apt.
#include "images/apt/release_mix.hpp"

#include "images/roots/roots.hpp"
#include "tests/image_support/workshop.hpp"

namespace reprobox::images {
namespace {

using testing::Contains;
using testing::Field;

Package made_up_deb(const std::string& name, const std::string& version, const Strings& depends = {},
                    const std::string& conflicts = "") {
  return {.name = name,
          .version = version,
          .sha256 = std::string(64, 'a'),
          .file = fmt::format("pool/{}_{}_all.deb", name, version),
          .depends = depends,
          .details = {{"conflicts", conflicts}}};
}

std::string moves_as_text(const std::vector<PackageMove>& moves) {
  Strings words;
  for (const auto& [name, from, to] : moves) words.push_back(fmt::format("{}:{}>{}", name, from, to));
  return join(words, " ");
}

class ReleaseMixing : public testing::Test {
 protected:
  void SetUp() override {
    if (!tests::have_program("apt-get")) GTEST_SKIP() << "needs apt";
  }

  ReleaseMix move(const Pins& base, const Pins& other, const Strings& names) {
    return move_packages(base, other, names, shop.builder.context(), roots.official_images());
  }

  tests::Workshop shop{tests::lasting_home()};
  Roots roots{shop.builder.context()};
  const Pins older{.os = "debian:bullseye",
                   .arch = sandbox::host_arch(),
                   .root = {made_up_deb("libc", "1"), made_up_deb("same", "1"), made_up_deb("shell", "1", {"libc"})},
                   .packages = {{"apt",
                                 {made_up_deb("addon", "1", {"shell (<< 2)"}), made_up_deb("libold", "1"),
                                  made_up_deb("tool", "1", {"libold"})}}}};
  const Pins newer{
      .os = "debian:bookworm",
      .arch = sandbox::host_arch(),
      .root = {made_up_deb("libc", "2"), made_up_deb("same", "1"), made_up_deb("shell", "2", {"libc (>= 2)"})},
      .packages = {{"apt",
                    {made_up_deb("addon", "2", {"shell (>= 2)"}), made_up_deb("libnew", "2", {}, "libold"),
                     made_up_deb("tool", "2", {"libnew"})}}}};
};

TEST_F(ReleaseMixing, ListsWhatDiffersAndNothingOfAnImage) {
  EXPECT_EQ(moves_as_text(movable_packages(older, newer)), "addon:1>2 libc:1>2 libnew:>2 shell:1>2 tool:1>2");
  const Pins image{.os = newer.os, .arch = newer.arch, .root = {{.name = "manifest"}}};
  EXPECT_THAT(movable_packages(older, image), testing::IsEmpty());
}

TEST_F(ReleaseMixing, SaysWhatHadToMoveComeOrGo) {
  EXPECT_EQ(moves_as_text(move(older, newer, {"libc"}).with), "");
  EXPECT_EQ(moves_as_text(move(older, newer, {"shell"}).with), "addon:1>2 libc:1>2");
  const ReleaseMix mix = move(older, newer, {"tool"});
  EXPECT_EQ(moves_as_text(mix.chosen), "tool:1>2");
  EXPECT_EQ(moves_as_text(mix.with), "libnew:>2 libold:1>");
  EXPECT_EQ(mix.pins.root, older.root);
  EXPECT_THAT(mix.pins.packages.at("apt"),
              testing::ElementsAre(Field(&Package::name, "addon"), Field(&Package::name, "libnew"),
                                   Field(&Package::version, "2")));
  EXPECT_EQ(move(older, newer, {}).pins, older);
}

TEST_F(ReleaseMixing, GoesBackAsWell) {
  EXPECT_EQ(moves_as_text(move(newer, older, {"libc"}).with), "addon:2>1 shell:2>1");
}

TEST_F(ReleaseMixing, WhatCannotMoveIsThePackagesFault) {
  Pins broken = newer;
  broken.root[0].depends = {"absent"};
  EXPECT_EQ(tests::error_of([&] { move(older, broken, {"shell"}); }).fault(), Fault::environment);
  EXPECT_EQ(tests::error_of([&] { move(older, newer, {"same"}); }).fault(), Fault::input);
}

TEST_F(ReleaseMixing, BashOfDebian12BringsItsAmpersandToDebian11) {
  if (!tests::slow_tests_wanted()) GTEST_SKIP() << "downloads another root; set REPROBOX_SLOW_TESTS=1";
  const Pins eleven = shop.resolve("debian:11", {"jq"});
  const Pins twelve = shop.resolve("debian:12");
  const std::string script = R"(dpkg --audit; jq -n 1; bash -c 'a=x; b="c&d"; echo "${a//x/$b}"')";
  const ReleaseMix with_bash = move(eleven, twelve, {"bash"});
  EXPECT_THAT(with_bash.with, Contains(Field(&PackageMove::name, "libc6")));
  const Lock lock = Json(Lock{.own = with_bash.pins}).get<Lock>();
  EXPECT_EQ(shop.output(lock.own, script), "1\ncxd\n");
  Strings without_bash{"usr-is-merged"};
  for (const PackageMove& along : with_bash.with) without_bash.push_back(along.name);
  EXPECT_EQ(shop.output(move(eleven, twelve, without_bash).pins, script), "1\nc&d\n");
}

}  // namespace
}  // namespace reprobox::images

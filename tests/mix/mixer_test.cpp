#include "sides.hpp"

namespace reprobox::images {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST_F(Mixing, EqualSidesHaveNoDeltasAndTouchNothing) {
  const ResolvedSide side = side_of({paper("a", "1")});
  PackageMixer mixer(builder, side, side);
  EXPECT_THAT(mixer.deltas(), IsEmpty());
  EXPECT_EQ(mixer.mix({"env:OTHER"}), side.pins);
  EXPECT_TRUE(fs::is_empty(home.path()));
}

TEST_F(Mixing, ChangedAddedAndRemovedPackagesAreDeltas) {
  PackageMixer mixer(builder, side_of({paper("a", "1"), paper("b", "1"), paper("gone", "1"), paper("same", "1")}),
                     side_of({paper("a", "2"), paper("b", "1", {}, "1"), paper("new", "3"), paper("same", "1")}));
  EXPECT_THAT(described(mixer), ElementsAre("conda:a 1>2", "conda:b 1=0>1=1", "conda:gone 1>-", "conda:new ->3"));
  EXPECT_EQ(versions_of(mixer.mix({"conda:gone", "conda:new"}).packages["conda"]), "a=1 b=1 new=3 same=1");
}

TEST_F(Mixing, AChangeNeedsWhatItDependsOnAndARemovalNeedsItsUsersGone) {
  PackageMixer mixer(builder, side_of({paper("app", "1", {"old"}), paper("old", "1"), paper("lib", "1")}),
                     side_of({paper("app", "2", {"lib >=2"}), paper("lib", "2", {"new"}), paper("new", "1")}));
  EXPECT_THAT(described(mixer), ElementsAre("conda:app 1>2 needs conda:lib conda:new", "conda:lib 1>2 needs conda:new",
                                            "conda:new ->1", "conda:old 1>- needs conda:app conda:lib conda:new"));
  const Error error = tests::error_of([&] { mixer.mix({"conda:lib"}); });
  EXPECT_EQ(error.fault(), Fault::environment);
  EXPECT_THAT(error.what(), HasSubstr("lib 2 cannot be installed with new"));
}

TEST_F(Mixing, APackageThatWasSplitOffNeverStandsBesideTheOldWhole) {
  PackageMixer mixer(builder, side_of({paper("app", "1", {"lib-ng"}), paper("lib-ng", "12")}),
                     side_of({paper("app", "2", {"lib >=13"}), paper("lib", "14"), paper("lib-ng", "14", {"lib 14"})}));
  ASSERT_EQ(mixer.deltas().size(), 2U);
  EXPECT_THAT(described(mixer)[0], testing::StartsWith("conda:app 1>2 needs conda:lib"));
  EXPECT_THAT(described(mixer)[1], HasSubstr(" with conda:lib"));
}

TEST_F(Mixing, AConstraintBindsOnlyWhatIsInstalled) {
  Package strict = paper("strict", "1");
  strict.details = {{"constrains", {"lib <2"}}};
  PackageMixer mixer(builder, side_of({strict}), side_of({paper("lib", "2")}));
  EXPECT_THAT(described(mixer), ElementsAre("conda:lib ->2 needs conda:strict", "conda:strict 1>-"));
}

TEST_F(Mixing, WhatAnEndAlreadyBreaksIsTolerated) {
  PackageMixer mixer(builder, side_of({paper("app", "1", {"lib >=9", "absent"}), paper("lib", "1")}),
                     side_of({paper("app", "2", {"lib >=9", "absent"}), paper("lib", "2")}));
  EXPECT_THAT(described(mixer), ElementsAre("conda:app 1>2", "conda:lib 1>2"));
  EXPECT_EQ(versions_of(mixer.mix({"conda:lib"}).packages["conda"]), "app=1 lib=2");
}

TEST_F(Mixing, TheLikeliestMemberNamesAGroup) {
  const auto locked = [](const std::string& version, const Strings& specs) {
    Packages packages{paper("a-meta", version, {"b-code " + version}), paper("b-code", version, {"c-big " + version}),
                      paper("c-big", version)};
    packages[0].size = 9000;
    packages[2].size = gibibyte;
    return side_of(packages, "conda", specs);
  };
  const auto name = [&](const Strings& specs, const Strings& likely) {
    return described(PackageMixer(builder, locked("1", specs), locked("2", specs), likely));
  };
  EXPECT_THAT(name({"a-meta"}, {}), ElementsAre("conda:c-big 1>2 with conda:a-meta conda:b-code"));
  EXPECT_THAT(name({"b-code"}, {}), ElementsAre("conda:b-code 1>2 with conda:a-meta conda:c-big"));
  EXPECT_THAT(name({"b-code"}, {"conda:other", "conda:a-meta", "conda:c-big"}),
              ElementsAre("conda:a-meta 1>2 with conda:b-code conda:c-big"));
}

TEST_F(Mixing, FramesDoNotNameAStackThatMovesAsAWhole) {
  const auto leader = [&](int libraries) {
    const auto stack = [&](const std::string& version) {
      Packages packages{paper("app", version)};
      packages[0].size = gibibyte;
      for (int index = 0; index < libraries; ++index) {
        packages.push_back(paper(fmt::format("lib{}", index), version));
        packages[0].depends.push_back(packages.back().name + " " + version);
      }
      return side_of(packages);
    };
    return PackageMixer(builder, stack("1"), stack("2"), {"conda:lib0"}).deltas().at(0).id;
  };
  EXPECT_EQ(leader(7), "conda:lib0");
  EXPECT_EQ(leader(8), "conda:app");
}

Package paper_deb(const std::string& name, const std::string& version, const Strings& depends = {}) {
  Package package = paper(name, version, depends, "");
  package.file = "pool/" + name + ".deb";
  return package;
}

TEST_F(Mixing, OneAlternativeMayReplaceAnother) {
  const Package app = paper_deb("app", "1", {"mawk | gawk"});
  PackageMixer mixer(builder, side_of({app, paper_deb("mawk", "1")}, "apt"),
                     side_of({app, paper_deb("gawk", "1")}, "apt"));
  EXPECT_THAT(described(mixer), ElementsAre("apt:gawk ->1", "apt:mawk 1>- needs apt:gawk"));
}

TEST_F(Mixing, RootsOfTwoDaysDifferPackageByPackage) {
  ResolvedSide good = side_of({paper_deb("jq", "1", {"libc6"})}, "apt");
  ResolvedSide bad = side_of({paper_deb("jq", "2", {"libc6 (>= 2)"})}, "apt");
  good.pins.root = {paper_deb("libc6", "1"), paper_deb("tzdata", "1")};
  bad.pins.root = {paper_deb("libc6", "2"), paper_deb("tzdata", "2")};
  PackageMixer mixer(builder, good, bad);
  EXPECT_THAT(described(mixer), ElementsAre("apt:jq 1>2 needs apt:libc6", "apt:libc6 1>2", "apt:tzdata 1>2"));
  Pins mix = mixer.mix({"apt:tzdata"});
  EXPECT_EQ(versions_of(mix.root), "libc6=1 tzdata=2");
  EXPECT_EQ(versions_of(mix.packages["apt"]), "jq=1");
}

TEST_F(Mixing, OneTagForTwoImagesIsAnOsDelta) {
  ResolvedSide good = side_of({paper("a", "1")});
  ResolvedSide bad = side_of({paper("a", "2")});
  good.pins.os = bad.pins.os = "docker://example.invalid/image";
  good.pins.root = {paper("layer", "1")};
  bad.pins.root = {paper("layer", "2")};
  PackageMixer mixer(builder, good, bad);
  ASSERT_THAT(described(mixer), ElementsAre(testing::StartsWith("os docker://"), "conda:a 1>2"));
  EXPECT_NE(mixer.deltas()[0].good, mixer.deltas()[0].bad);
  EXPECT_EQ(mixer.mix({"os"}).root, bad.pins.root);
  EXPECT_EQ(mixer.mix({"os"}).packages, good.pins.packages);
}

TEST_F(Mixing, VersionsFollowTheOsUnlessTheRequestsDiffer) {
  ResolvedSide good = side_of({paper_deb("python3", "3.9")}, "apt", {"python3"});
  ResolvedSide bad = side_of({paper_deb("python3", "3.11"), paper_deb("jq", "1.6"), paper_deb("libjq1", "1.6")}, "apt",
                             {"python3", "jq"});
  good.request.os = good.pins.os = "debian:bullseye";
  good.pins.root = {paper_deb("libc6", "2.31")};
  bad.pins.root = {paper_deb("libc6", "2.36")};
  EXPECT_THAT(described(PackageMixer(builder, good, bad)),
              ElementsAre("os debian:bullseye>debian:bookworm", "apt:jq ->1.6"));
}

TEST_F(Mixing, CondaPackagesFollowTheOsOnlyWhereItsGlibcDecides) {
  ResolvedSide good = side_of({paper("free", "1"), paper("picky", "1")});
  ResolvedSide bad = side_of({paper("free", "2"), paper("picky", "2", {"__glibc >=2.34"})});
  good.request.os = good.pins.os = "debian:bullseye";
  good.pins.root = {paper_deb("libc6", "2.31-13")};
  bad.pins.root = {paper_deb("libc6", "2.36-9")};
  EXPECT_THAT(described(PackageMixer(builder, good, bad)),
              ElementsAre("os debian:bullseye>debian:bookworm", "conda:free 1>2"));
}

TEST_F(Mixing, WheelsBuiltForOnePythonFollowIt) {
  const auto wheel = [](const std::string& name, const std::string& version, const std::string& tag) {
    Package package = paper(name, version, {}, tag);
    package.file = fmt::format("{}-{}-{}.whl", name, version, tag);
    return package;
  };
  const auto world = [&](const std::string& minor, const std::string& version) {
    ResolvedSide side = side_of({paper("other", version), paper("python", "3." + minor + ".0")});
    const std::string tag = fmt::format("cp3{0}-cp3{0}-manylinux2014_x86_64", minor);
    side.pins.packages["pip"] = {wheel("moved", version, tag), wheel("rebuilt", "1", tag)};
    return side;
  };
  const ResolvedSide good = world("11", "1");
  const ResolvedSide bad = world("12", "2");
  PackageMixer mixer(builder, good, bad);
  EXPECT_THAT(described(mixer), ElementsAre("conda:other 1>2", "conda:python 3.11.0>3.12.0 with pip:moved"));
  EXPECT_EQ(mixer.mix({"conda:python"}).packages["pip"], bad.pins.packages.at("pip"));
  EXPECT_EQ(mixer.mix({"conda:other"}).packages["pip"], good.pins.packages.at("pip"));
}

TEST_F(Mixing, PipPackagesComeAfterThePythonThatOneSideLacksAndGoBeforeIt) {
  ResolvedSide bare = side_of({});
  bare.pins.root = {paper_deb("libc6", "2.36-9")};
  ResolvedSide with_pip = bare;
  with_pip.pins.packages["apt"] = {paper_deb("python3", "3.11.2")};
  with_pip.pins.packages["pip"] = {paper("six", "1", {}, "py3-none-any")};
  EXPECT_THAT(described(PackageMixer(builder, bare, with_pip)),
              ElementsAre("apt:python3 ->3.11.2", "pip:six ->1 needs apt:python3"));
  EXPECT_THAT(described(PackageMixer(builder, with_pip, bare)),
              ElementsAre("apt:python3 3.11.2>- needs pip:six", "pip:six 1>-"));
}

TEST_F(Mixing, AThousandPackagesAroundOneInterpreter) {
  const auto world = [](const std::string& version) {
    Packages packages{paper("python", version)};
    packages[0].size = gibibyte;
    for (int index = 0; index < 1000; ++index) {
      Strings depends{index % 2 == 0 ? "python " + version : "python"};
      for (int back = 2; back <= std::min(index, 10); back += 2) depends.push_back(fmt::format("p{}", index - back));
      packages.push_back(paper(fmt::format("p{}", index), version, depends));
    }
    return side_of(packages);
  };
  PackageMixer mixer(builder, world("1"), world("2"));
  ASSERT_EQ(mixer.deltas().size(), 501);
  EXPECT_EQ(mixer.deltas().front().id, "conda:python");
  EXPECT_EQ(mixer.deltas().front().with.size(), 500);
  EXPECT_THAT(versions_of(mixer.mix({"conda:python", "conda:p1"}).packages["conda"]),
              HasSubstr("p0=2 p1=2 p10=2 p100=2 p101=1"));
}

}  // namespace
}  // namespace reprobox::images

// Whole sides on this machine's own Python, in an empty store: mixes, other releases, fixes and locks.
#include "images/build/lock_file.hpp"
#include "images/mix/package_mixer.hpp"
#include "images/mix/versions.hpp"
#include "images/pins/build_failure.hpp"
#include "pip_fixture.hpp"

namespace reprobox::images {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class PipSides : public PipOnIndex {
 protected:
  ResolvedSide side(const Strings& specs, const std::string& as_of = {}) {
    const Request request = request_for(specs, as_of);
    return {request, shop.builder.resolve(request)};
  }

  std::string value_in(const Pins& pins, const std::string& module) {
    return trim(shop.output(pins, fmt::format("python3 -c 'import {0}; print({0}.VALUE)'", module)));
  }

  static std::string versions_in(const Pins& pins) {
    Strings words;
    for (const Package& package : packages_of(pins, "pip")) words.push_back(package.name + "=" + package.version);
    return join(words, " ");
  }

  // A project that builds with maker, needs `needs`, and has `value` in its module.
  void write_project(const std::string& name, const std::string& value, const std::string& needs) {
    tests::shell(
        files.path(),
        fmt::format("rm -rf {0} && tar -xf made-1.0.tar && mv made-1.0 {0} && sed -i "
                    R"('s/made/{0}/g; s/value = /&"{1} " + /; s/Version: 1.0\\n/&Requires-Dist: {2}/' {0}/backend.py)",
                    name, value, needs));
  }

  tests::Workshop shop{home.path() / "store", {{"host"}}};
};

TEST_F(PipSides, ABuildToolThatBreaksTheBuildIsADeltaWithReleasesAndAFix) {
  const ResolvedSide bad = side({"fragile", "base"});
  PackageMixer mixer(shop.builder, side({"fragile", "base"}, "2020-06-01"), bad);
  EXPECT_THAT(mixer.deltas(), ElementsAre(testing::Field(&PackageDelta::id, "pip:base"),
                                          testing::FieldsAre("pip:maker", "1.0", "4.0", ElementsAre(), ElementsAre(),
                                                             ElementsAre("pip:fragile"), true)));
  EXPECT_THROW(shop.builder.build(bad.pins), BuildFailure);
  EXPECT_EQ(value_in(mixer.mix({"pip:base"}), "fragile"), "1.0");
  const Pins alone = mixer.mix({"pip:maker"});
  EXPECT_THROW(shop.builder.build(alone), BuildFailure);

  EXPECT_THAT(releases_between(shop.builder, alone, "pip:maker", "1.0", "4.0"), ElementsAre("2.0", "3.0"));
  EXPECT_THROW(shop.builder.build(mixer.with_version(alone, "pip:maker", "3.0")), BuildFailure);
  const Pins older = mixer.with_version(alone, "pip:maker", "2.0");
  EXPECT_EQ(versions_in(older), "base=1.0 fragile=1.0 tool=1.0");
  EXPECT_EQ(value_in(older, "fragile"), "2.0");

  EXPECT_THAT(mixer.pin_lines("pip:maker", "2.0"), ElementsAre("--build-constraint-spec maker==2.0"));
  const Pins fixed = mixer.fixed({{"pip:maker", "2.0"}}).pins;
  EXPECT_EQ(versions_in(fixed), "base=2.0 fragile=1.0 tool=1.0");
  EXPECT_EQ(value_in(fixed, "fragile"), "2.0");
}

TEST_F(PipSides, APackageThatIsInstalledAndBuildsMovesInBothPlaces) {
  PackageMixer mixer(shop.builder, side({"made", "maker"}, "2020-06-01"), side({"made", "maker"}));
  for (const Pins& pins : {mixer.with_version(mixer.mix({"pip:maker", "pip:asked-late"}), "pip:maker", "3.0"),
                           mixer.fixed({{"pip:maker", "3.0"}}).pins}) {
    EXPECT_EQ(versions_in(pins), "asked-late=1.0 made=1.0 maker=3.0");
    EXPECT_EQ(value_in(pins, "made"), "3.0");
  }
}

TEST_F(PipSides, AnotherReleaseLeavesTheRestAloneAndAsksAboutNothingElse) {
  const ResolvedSide old = side({"made", "app", "zebra"}, "2020-06-01");
  fs::remove(files.path() / "asked.log");
  tests::Workshop later(home.path() / "store", {{"host"}});
  const Pins moved = with_version(later.builder, old.pins, "pip:base", "1.10", old.request);
  EXPECT_EQ(read_file(files.path() / "asked.log"), "/simple/base/\n/simple/files/base-1.10-py3-none-any.whl\n");
  EXPECT_EQ(versions_in(moved), "app=1.0 base=1.10 made=1.0 zebra=1.0");
  EXPECT_EQ(value_in(moved, "made"), "1.0");
}

TEST_F(PipSides, AReleaseMayMoveOthersButNotAgainstWhatBothSidesAskFor) {
  const auto with_frame = [&](const std::string& base, const std::string& version) {
    const ResolvedSide bad = side({base, "frame[plot]==1.0"});
    return versions_in(
        PackageMixer(shop.builder, side({base, "frame==3.0"}), bad).with_version(bad.pins, "pip:frame", version));
  };
  EXPECT_EQ(with_frame("base", "2.0"), "base=1.10 frame=2.0");
  EXPECT_EQ(with_frame("base", "3.0"), "base=2.0 frame=3.0 tool=1.0");
  EXPECT_EQ(tests::error_of([&] { with_frame("base>=2", "2.0"); }).fault(), Fault::environment);
}

TEST_F(PipSides, AFixReplacesThePackagesLinesAndKeepsItsExtras) {
  const PackageMixer mixer(shop.builder, side({"frame==3.0"}),
                           side({"frame[plot]<2", "--constraint-spec frame<3", "yak"}));
  const ResolvedSide fixed = mixer.fixed({{"pip:frame", "3.0"}, {"pip:yak", std::nullopt}});
  EXPECT_THAT(fixed.request.specs.at("pip"), ElementsAre("frame[plot]==3.0"));
  EXPECT_EQ(versions_in(fixed.pins), "base=2.0 frame=3.0 tool=1.0");
}

TEST_F(PipSides, ALockTakesEditedSourcesAndKeepsWhatTheyNeed) {
  write_project("first", "old", "base");
  write_project("second", "old", "tool");
  const Strings specs{"./first", "./second"};
  const ResolvedSide locked = side(specs, "2020-06-01");
  const fs::path file = files.path() / "a.lock.json";
  const Request today = request_for(specs);
  write_file(file, lock_file_text({locked.pins}, today, today));
  const auto read = [&](const Strings& lines) {
    return read_lock_file(shop.builder, file, request_for(lines), request_for(lines)).own;
  };

  write_project("first", "new", "base");
  write_project("second", "newer", "tool");
  EXPECT_EQ(versions_in(read(specs)), "base=1.0 first=1.0 second=1.0 tool=1.0");
  EXPECT_EQ(value_in(read(specs), "first"), "new 1.0");
  EXPECT_EQ(value_in(read(specs), "second"), "newer 1.0");
  EXPECT_THAT(tests::error_of([&] { read({"./first", "./second", "yak"}); }).what(), HasSubstr("`pip` changed"));

  write_project("first", "new", "base>=2");
  const Error error = tests::error_of([&] { read(specs); });
  EXPECT_EQ(error.fault(), Fault::input);
  EXPECT_THAT(error.what(), HasSubstr("stale: the project now needs base 2.0"));
}

}  // namespace
}  // namespace reprobox::images

#include "sides.hpp"

namespace reprobox::images {
namespace {

using testing::ElementsAre;

Package paper_wheel(const std::string& name, const std::string& version, const Strings& depends = {}) {
  return paper(name, version, depends, "py3-none-any");
}

Package paper_source(const std::string& name, const std::string& version, const Strings& needs, const Packages& tools) {
  Package source = paper(name, version, {}, "source");
  source.details = {{"build_needs", needs}, {"build_with", tools}};
  return source;
}

std::string tools_in(Pins pins, std::size_t index = 0) {
  return versions_of(build_tools(pins.packages["pip"].at(index)));
}

TEST_F(Mixing, BuildToolsAreDeltasAndThoseOfOneSideComeWhenNeeded) {
  const Package before =
      paper_source("app", "1", {"cython", "wheel"}, {paper_wheel("cython", "1"), paper_wheel("wheel", "1")});
  const Package after = paper_source(
      "app", "1", {"cython", "wheel"},
      {paper_wheel("cython", "2"), paper_wheel("packaging", "1"), paper_wheel("wheel", "2", {"packaging"})});
  PackageMixer mixer(builder, side_of({before}, "pip"), side_of({after}, "pip"));
  EXPECT_THAT(described(mixer), ElementsAre("pip:cython 1>2", "pip:wheel 1>2"));
  EXPECT_EQ(tools_in(mixer.mix({"pip:cython"})), "cython=2 wheel=1");
  EXPECT_EQ(tools_in(mixer.mix({"pip:wheel"})), "cython=1 packaging=1 wheel=2");
}

TEST_F(Mixing, AToolNeedsTheToolsThatItDependsOnThroughAnyOther) {
  const Package before = paper_source("app", "1", {"a", "c"}, {paper_wheel("a", "1"), paper_wheel("c", "1")});
  const Package after = paper_source(
      "app", "1", {"a", "c"}, {paper_wheel("a", "2", {"b"}), paper_wheel("b", "1", {"c>=2"}), paper_wheel("c", "2")});
  PackageMixer mixer(builder, side_of({before}, "pip"), side_of({after}, "pip"));
  EXPECT_THAT(described(mixer), ElementsAre("pip:a 1>2 needs pip:c", "pip:c 1>2"));
  EXPECT_EQ(tests::error_of([&] { mixer.mix({"pip:a"}); }).fault(), Fault::environment);
}

TEST_F(Mixing, AToolThatAReleaseDictatesComesWithIt) {
  const auto side = [](const std::string& version) {
    const Packages tools{paper_wheel("cython", version), paper_wheel("numpy", version)};
    return side_of(
        {paper_source("app", version, {"cython", "numpy==" + version}, tools), paper_wheel("numpy", version)}, "pip");
  };
  PackageMixer mixer(builder, side("1"), side("2"));
  EXPECT_THAT(described(mixer), ElementsAre("pip:app 1>2", "pip:numpy 1>2", "pip:cython 1>2"));
  EXPECT_EQ(tools_in(mixer.mix({"pip:app"})), "cython=1 numpy=2");
  EXPECT_EQ(tools_in(mixer.mix({"pip:numpy", "pip:cython"})), "cython=2 numpy=1");
}

TEST_F(Mixing, OneDeltaMovesAToolWhereverItDiffers) {
  const auto side = [](const std::string& version) {
    const Package numpy = paper_wheel("numpy", version);
    const Package helper = paper_source("helper", "1", {"numpy"}, {numpy});
    return side_of({paper_source("a", "1", {"numpy"}, {numpy}), paper_source("b", "1", {"helper"}, {helper}), numpy,
                    paper_wheel("other", version)},
                   "pip");
  };
  PackageMixer mixer(builder, side("1"), side("2"));
  ASSERT_THAT(described(mixer), ElementsAre("pip:numpy 1>2", "pip:other 1>2"));
  EXPECT_THAT(mixer.deltas()[0].builds, ElementsAre("pip:a", "pip:b"));
  Packages expected = side("2").pins.packages["pip"];
  expected.back() = paper_wheel("other", "1");
  EXPECT_EQ(mixer.mix({"pip:numpy"}).packages["pip"], expected);
}

TEST_F(Mixing, AFolderThatDoesNotBuildIsStillTheGoodSidesPackage) {
  Package built = paper_source("app", "1", {"tool"}, {paper_wheel("tool", "1")});
  built.depends = {"lib"};
  Package unbuilt = paper_source("source", "0", {"tool"}, {paper_wheel("tool", "2")});
  unbuilt.sha256 = built.sha256;
  unbuilt.details[unbuilt_key] = true;
  PackageMixer mixer(builder, side_of({built, paper_wheel("lib", "1")}, "pip"), side_of({unbuilt}, "pip"));
  EXPECT_THAT(described(mixer), ElementsAre("pip:tool 1>2"));
  EXPECT_EQ(versions_of(mixer.mix({"pip:tool"}).packages["pip"]), "app=1 lib=1");
}

}  // namespace
}  // namespace reprobox::images

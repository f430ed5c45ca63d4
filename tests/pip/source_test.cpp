#include "images/pins/build_failure.hpp"
#include "pip_fixture.hpp"

namespace reprobox::images {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string value_of(const std::string& module) {
  return fmt::format("python -c 'import {0}; print({0}.VALUE)'", module);
}

TEST_F(PipOnIndex, KeepsTheExecutableBitsOfAZip) {
  EXPECT_EQ(output_of(value_of("zipped"), resolve({"zipped"})), "configured\n\n");
}

TEST_F(PipOnIndex, BuildsTheSubdirectoryThatAUrlNames) {
  context.grants.given.insert("network");
  const Packages packages = resolve({"left @ " + url("simple/files/several-1.0.zip#egg=left&subdirectory=parts/left"),
                                     "file:several-1.0.zip#subdirectory=./parts/right/"});
  EXPECT_EQ(output_of(value_of("left") + ";" + value_of("right"), packages), "left\nright\n");
  EXPECT_EQ(chosen({pip->spec_of(packages.at(0))}), "left=1.0");
}

TEST_F(PipOnIndex, EachSideRunsItsOwnBuild) {
  EXPECT_EQ(output_of(value_of("made"), resolve({"made"})), "4.0\n");
  EXPECT_EQ(output_of(value_of("made"), resolve({"made"}, "2021-06-01")), "2.0\n");
}

TEST_F(PipOnIndex, ConstraintsHoldBuildToolsAndPlainLinesDoNot) {
  const auto built_with = [&](const Strings& specs) { return build_tools(resolve(specs).front()).back().version; };
  write_file(files.path() / "limits.txt", "maker==2.0\n");
  EXPECT_EQ(built_with({"made", "maker==2.0"}), "4.0");
  EXPECT_EQ(built_with({"made", "-c limits.txt"}), "2.0");
  EXPECT_EQ(built_with({"capped", "-c limits.txt"}), "1.0");
  EXPECT_EQ(built_with({"made", "--build-constraint limits.txt"}), "2.0");
  EXPECT_EQ(chosen({"maker", "--build-constraint limits.txt"}), "asked-late=1.0 maker=4.0");
  EXPECT_THAT(tests::error_of([&] {
                resolve({"capped", "--build-constraint-spec maker>=2"});
              }).what(),
              testing::AllOf(HasSubstr("the build of capped-1.0.tar asks for maker<2"),
                             HasSubstr("manifest asks for maker>=2")));
}

TEST_F(PipOnIndex, ASourcePackagePinnedPastAsOfGetsTheToolsOfItsOwnDay) {
  EXPECT_EQ(build_tools(resolve({"recent==1.0"}, "2020-06-01").at(0)).back().version, "3.0");
}

TEST_F(PipOnIndex, APackageThatDoesNotBuildIsPinnedAndFailsWhenInstalled) {
  const Packages packages = resolve({"fragile", "base"});
  EXPECT_EQ(packages.at(1).name, "fragile");
  EXPECT_EQ(packages.at(1).version, "1.0");
  try {
    install(packages);
    FAIL() << "it was built";
  } catch (const BuildFailure& failure) {
    EXPECT_EQ(failure.package(), "pip:fragile");
    EXPECT_EQ(failure.outcome().exit, 7);
    EXPECT_EQ(failure.outcome().out, "maker is too new\n");
  }
}

TEST_F(PipForReal, BuildsAFolderWithTheSubpackagesThatItLinksTo) {
  tests::shell(files.path(), R"(mkdir -p mine/mine shared && echo 'VALUE = "linked"' > shared/__init__.py
    touch mine/mine/__init__.py && ln -s ../../shared mine/mine/part && ln -s .. mine/mine/loop && ln -s gone mine/broken
    echo 'import setuptools; setuptools.setup(name="Mine", packages=setuptools.find_packages())' > mine/setup.py)");
  EXPECT_EQ(output_of(value_of("mine.part"), resolve({"./mine"}, "2023-06-01")), "linked\n");
}

TEST_F(PipForReal, TakesASetuptoolsThatCanRunWhereThatOfTheDayCannot) {
  EXPECT_EQ(
      output_of("python -c 'import markupsafe; print(markupsafe.__version__)'", resolve({"markupsafe"}, "2020-12-01")),
      "1.1.1\n");
}

TEST_F(PipForReal, GivesSetuptoolsScmTheVersionAndFilesButNoHistory) {
  if (!tests::have_program("git")) GTEST_SKIP() << "git is not installed";
  const fs::path folder = files.path() / "mine";
  write_file(folder / "pyproject.toml", R"([build-system]
requires = ["setuptools", "setuptools-scm"]
build-backend = "setuptools.build_meta"
[project]
name = "mine"
dynamic = ["version"]
[tool.setuptools_scm]
)");
  const std::string commit = "git -c user.name=Ann -c user.email=ann@example.invalid commit -qam private-words";
  tests::shell(folder,
               "mkdir mine && touch mine/__init__.py && echo tracked > mine/a.txt && git init -q && git add . && " +
                   commit + " && git tag v1.2 && git config core.fsmonitor 'touch ../ran' && touch mine/b.txt");
  const auto pins_now = [&] {
    Request request = ground;
    request.as_of = "2024-06-01";
    builder.manager("pip").read_specs(
        {"."}, [&](const fs::path& name) { return folder / name; }, request);
    return builder.resolve(request);
  };
  const Pins tagged = pins_now();
  const Package& mine = packages_of(tagged, "pip").at(0);
  EXPECT_EQ(mine.version, "1.2");
  EXPECT_EQ(lasting.output(tagged, "cd /usr/local/lib/python3*/dist-packages/mine; echo *.txt"), "a.txt\n");
  EXPECT_THAT(read_file(lasting.store.blob(mine.sha256)), Not(testing::ContainsRegex("private-words|ann@|fsmonitor")));
  EXPECT_FALSE(fs::exists(files.path() / "ran"));

  const std::string hash = tests::shell(
      folder, "git config --unset core.fsmonitor; echo more >> mine/a.txt; " + commit + "; git rev-parse HEAD");
  EXPECT_EQ(packages_of(pins_now(), "pip").at(0).version, "1.3.dev1+g" + hash.substr(0, 7));
  write_file(folder / "mine/a.txt", "edited");
  EXPECT_THAT(packages_of(pins_now(), "pip").at(0).version,
              testing::StartsWith("1.3.dev1+g" + hash.substr(0, 7) + ".d"));
}

}  // namespace
}  // namespace reprobox::images

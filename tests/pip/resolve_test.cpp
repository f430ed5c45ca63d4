#include "pip_fixture.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using tests::error_of;

TEST_F(PipOnIndex, TakesTheNewestReleaseThatIsNeitherYankedNorEarly) {
  EXPECT_EQ(chosen({"App"}), "app=2.0 base=2.0");
  EXPECT_EQ(chosen({"base==2.1"}), "base=2.1");
  EXPECT_EQ(chosen({"--pre", "base"}), "base=3.0rc1");
  EXPECT_THAT(pip->releases("base", beneath()), ElementsAre("1.0", "1.10", "2.0", "2.1"));
}

TEST_F(PipOnIndex, FilesBesideTheManifestAreReleasesToo) {
  configure("PIP_NO_INDEX", "1");
  EXPECT_EQ(chosen({"--no-index", "--find-links .", "base==1.0"}), "base=1.0");
  EXPECT_THAT(pip->releases("base", beneath()), ElementsAre("1.0", "1.10", "2.0", "2.1"));
}

TEST_F(PipOnIndex, AnIndexThatNoSideUsesHasNoReleases) {
  fs::create_directory(files.path() / "own");
  for (const fs::path& file : fs::directory_iterator(files.path())) {
    if (file.filename().native().starts_with("base-1.0-")) fs::copy(file, files.path() / "own");
  }
  EXPECT_EQ(chosen({"--no-index", "--find-links own", "base"}), "base=1.0");
  EXPECT_THAT(pip->releases("base", beneath()), ElementsAre("1.0"));
  EXPECT_EQ(chosen({"base"}), "base=2.0");
  EXPECT_THAT(pip->releases("base", beneath()), ElementsAre("1.0", "1.10", "2.0", "2.1"));
}

TEST_F(PipOnIndex, AnIndexThatReplacesTheUsersLeavesNoWayBackToIt) {
  context.grants.given.insert("network");
  const Error error = tests::error_of([&] { resolve({"--index-url " + url("simple/none"), "base"}); });
  EXPECT_THAT(error.what(), HasSubstr("no index has a package named base"));
  EXPECT_THAT(pip->releases("base", beneath()), testing::IsEmpty());
}

TEST_F(PipOnIndex, BacktracksToMeetAConstraintThatInstallsNothing) {
  write_file(files.path() / "limits.txt", "base<2\ntool==1.0\n");
  EXPECT_EQ(chosen({"-c limits.txt", "app"}), "app=1.0 base=1.10");
}

TEST_F(PipOnIndex, ChargesAnExtrasNeedsToThePackageThatAsksForIt) {
  const Packages packages = resolve({"wrapper"});
  ASSERT_EQ(packages.size(), 4U);
  EXPECT_THAT(packages[0].depends, ElementsAre("base>=1"));
  EXPECT_THAT(packages[3].depends, ElementsAre("app==1.0", "tool"));
}

TEST_F(PipOnIndex, SkipsFilesForOtherPythonsAndSystems) {
  EXPECT_EQ(chosen({"picky", "absent; os_name == 'nt'"}), "picky=1.0 tool=1.0");
}

TEST_F(PipOnIndex, ResolvesAsOfADayButKeepsPins) {
  EXPECT_EQ(chosen({"base"}, "2021-06-01"), "base=1.10");
  EXPECT_EQ(chosen({"base", "tool"}, "2021-05-31"), "base=1.0 tool=1.0");
  EXPECT_EQ(chosen({"base==2.0"}, "2021-05-31"), "base=2.0");
  use_index("html");
  EXPECT_THAT(error_of([&] { resolve({"base"}, "2021-05-31"); }).what(), HasSubstr("no upload dates"));
}

TEST_F(PipOnIndex, ALaterPinGetsTheEarliestReleasesThatItNeeds) {
  EXPECT_EQ(chosen({"modern==1.0"}, "2021-01-01"), "base=1.10 maker=2.0 modern=1.0");
  EXPECT_THAT(error_of([&] { resolve({"base>=2"}, "2021-01-01"); }).what(), HasSubstr("as of 2021-01-01"));
}

TEST_F(PipOnIndex, ReadsOddMetadataAsPipDid) {
  EXPECT_EQ(chosen({"either"}), "base=2.0 either=1.0");
  EXPECT_EQ(chosen({"comma"}), "comma=1.0");
  EXPECT_THAT(resolve({"legacy"}).at(1).depends, ElementsAre("base", "tool>=0.5"));
  EXPECT_THAT(error_of([&] { resolve({"garbled"}); }).what(), HasSubstr("`base (=1)` of garbled 1.0"));
}

TEST_F(PipOnIndex, TakesTheHighestBuildTag) { EXPECT_EQ(resolve({"rebuilt"}).at(0).build, "10-py3-none-any"); }

TEST_F(PipOnIndex, AFreeThreadedPythonTakesNoWheelForTheStableAbi) {
  if (!tests::have_program("micromamba")) GTEST_SKIP() << "micromamba is not installed";
  EXPECT_EQ(chosen({"stable"}), "stable=2.0");
  ground.specs = {{"conda", {"python-freethreading=3.13"}}};
  ground_pins.reset();
  EXPECT_EQ(chosen({"stable"}), "stable=1.0");
}

TEST_F(PipOnIndex, GoesOnWithoutAnExtraIndexButNeverCallsAPackageMissingForIt) {
  configure("PIP_RETRIES", "0");
  configure("PIP_EXTRA_INDEX_URL", url("down"));
  EXPECT_EQ(chosen({"app"}), "app=2.0 base=2.0");
  const Error error = error_of([&] { resolve({"absent"}); });
  EXPECT_EQ(error.fault(), Fault::machine);
  EXPECT_THAT(error.what(), HasSubstr("503"));

  configure("PIP_EXTRA_INDEX_URL", url("simple"));
  use_index("down");
  EXPECT_EQ(error_of([&] { resolve({"app"}); }).fault(), Fault::machine);
}

TEST_F(PipOnIndex, LocksFromTheMetadataThatAnHtmlIndexOffers) {
  use_index("apart");
  EXPECT_EQ(chosen({"legacy", "base<2"}), "base=1.10 legacy=1.0 tool=1.0");
  EXPECT_THAT(read_file(files.path() / "asked.log"), Not(HasSubstr(".whl\n")));
}

TEST_F(PipOnIndex, ChecksTheHashAfterAFileUrl) {
  fs::copy(files.path() / "base-1.0-py3-none-any.whl", files.path() / "base-1.0-0é-py3-none-any.whl");
  const std::string hash = sha256_of_file(files.path() / "base-1.0-py3-none-any.whl");
  const std::string line =
      fmt::format("base @ file://{}/base-1.0-0%C3%A9-py3-none-any.whl#sha256=", files.path().native());
  EXPECT_EQ(chosen({line + hash}), "base=1.0");
  EXPECT_THAT(error_of([&] { resolve({line + sha256("")}); }).what(), HasSubstr("has the SHA-256 " + hash));
}

TEST_F(PipOnIndex, SaysWhyARequestCannotBeMet) {
  const Error gone = error_of([&] { resolve({"base==1.5"}); });
  EXPECT_EQ(gone.fault(), Fault::environment);
  EXPECT_THAT(gone.what(), HasSubstr("the nearest are 1.0, 1.10, 2.0"));
  EXPECT_THAT(error_of([&] { resolve({"absent"}); }).what(), HasSubstr("no index has a package named absent"));
  EXPECT_THAT(error_of([&] { resolve({"picky==4.0"}); }).what(), HasSubstr("no file of it suits Python 3.11"));
}

TEST_F(PipOnIndex, InstallsAConflictOnlyWithNoDeps) {
  EXPECT_THAT(error_of([&] {
                resolve({"app==2.0", "base==1.0"});
              }).what(),
              AllOf(HasSubstr("app 2.0 needs base>=2"), HasSubstr("asks for base==1.0")));
  EXPECT_EQ(chosen({"--no-deps", "app==2.0", "base==1.0"}), "app=2.0 base=1.0");
}

TEST_F(PipOnIndex, ChoosesByHashEvenWhereTheIndexGivesNone) {
  use_index("html");
  const std::string hash = sha256_of_file(files.path() / "base-1.0-py3-none-any.whl");
  EXPECT_EQ(chosen({"base --hash=sha256:" + hash}), "base=1.0");
  EXPECT_THAT(error_of([&] { resolve({"base==2.0 --hash=sha256:" + hash}); }).what(), HasSubstr("given hashes"));
  EXPECT_EQ(error_of([&] { resolve({"--require-hashes", "base"}); }).fault(), Fault::input);
}

TEST_F(PipOnIndex, ReadsItsOwnSpecsBackToTheSameFiles) {
  const Packages packages = resolve({"./app-1.0-py3-none-any.whl[fast_io]"});
  Strings specs;
  for (const Package& package : packages) specs.push_back(pip->spec_of(package));
  EXPECT_EQ(packages.size(), 3U);
  EXPECT_EQ(digest_of(resolve(specs)), digest_of(packages));
}

TEST_F(PipOnIndex, NeedsAGrantForAUrlOrAnotherIndex) {
  const std::string wheel = url("html/files/base-1.0-py3-none-any.whl");
  for (const std::string& line : {wheel, "--extra-index-url " + url("html"), "-f " + url("html/base/")}) {
    const Error error = error_of([&] { resolve({line, "base"}); });
    EXPECT_EQ(error.fault(), Fault::input);
    EXPECT_THAT(error.what(), AllOf(HasSubstr(url("html")), HasSubstr("--allow network")));
  }
  EXPECT_EQ(chosen({"-i " + url("simple/"), "tool"}), "tool=1.0");
}

TEST_F(PipOnIndex, FetchesALockFromTheSourcesThatItsSpecsName) {
  configure("PIP_NO_INDEX", "1");
  context.grants.given = {"network"};
  const Strings specs{"-i " + url("html"), "tool", "base @ " + url("simple/files/base-1.0-py3-none-any.whl")};
  const Packages packages = resolve(specs);
  EXPECT_THAT(json_text(packages), Not(HasSubstr("127.0.0.1")));

  start_afresh();
  Request request;
  pip->read_specs(specs, {}, request);
  context.grants.given.clear();
  EXPECT_THAT(error_of([&] { pip->fetch(packages, beneath()); }).what(), HasSubstr("--allow network"));
  context.grants.given = {"network"};
  EXPECT_EQ(output_of("python -c 'import base, tool; print(base.VERSION)'", packages), "1.0\n");
}

TEST_F(PipOnIndex, FollowsNoLinkFromTheWebToThisMachinesFiles) {
  use_index("local");
  EXPECT_THAT(error_of([&] { resolve({"tool"}); }).what(), HasSubstr("cannot reach file:"));
}

TEST_F(PipOnIndex, ChecksTheHashOnEveryFetch) {
  const Packages packages = resolve({"tool"});
  start_afresh();
  use_index("changed");
  EXPECT_THAT(error_of([&] { pip->fetch(packages, beneath()); }).what(), HasSubstr("not " + packages[0].sha256));
  use_index("flaky");
  pip->fetch(packages, beneath());
  EXPECT_TRUE(store->has_blob(packages[0].sha256));
}

TEST_F(PipOnIndex, NamesTheNearestWhenALockedFileIsGone) {
  Packages packages{{"base", "1.5", "py3-none-any", sha256(""), "base-1.5-py3-none-any.whl", 1, {}, {}}};
  EXPECT_THAT(error_of([&] { pip->fetch(packages, beneath()); }).what(), HasSubstr("the nearest are 1.0, 1.10"));
}

TEST_F(PipOnIndex, BlamesTheMachineForARefusedLoginAndHidesIt) {
  configure("PIP_INDEX_URL", fmt::format("http://ann:wrong-word@{}/private", host));
  const Error error = error_of([&] { resolve({"tool"}); });
  EXPECT_EQ(error.fault(), Fault::machine);
  EXPECT_THAT(error.what(), AllOf(HasSubstr("401"), Not(HasSubstr("wrong-word"))));
}

}  // namespace
}  // namespace reprobox::images

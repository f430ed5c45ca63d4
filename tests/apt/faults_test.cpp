// Whatever goes wrong, the next run works or the error says what to do.
#include "images/apt/apt_client.hpp"
#include "own_mirror.hpp"

namespace reprobox::images {
namespace {

using testing::HasSubstr;

TEST_F(OwnMirror, AMirrorThatMisbehavesCostsOnlyTheFilesItSpoilt) {
  const Packages packages = resolve({"tool"});
  for (const char* fault : {"wrong", "cut", "stall"}) {
    set_fault(fault);
    const Error error = tests::error_of([&] { fetch(packages); });
    EXPECT_EQ(error.fault(), Fault::machine) << fault;
    EXPECT_THAT(error.what(), testing::AllOf(HasSubstr("Failed to fetch"), testing::Not(HasSubstr("secret"))));
    EXPECT_EQ(tests::count_entries(home.path() / "blobs"), 1) << fault;
  }
  set_fault("");
  EXPECT_EQ(output(packages, "cat /usr/share/tool.version"), "1:2.0~rc1+b1\n");
}

TEST_F(OwnMirror, AnUnreachableMirrorGivesAptsReason) {
  set_variable("REPROBOX_DEBIAN_MIRROR", "file:" + (archive.path() / "nothing").native());
  const Error error = tests::error_of([&] { resolve({"tool"}); });
  EXPECT_EQ(error.fault(), Fault::machine);
  EXPECT_THAT(error.what(), HasSubstr("does not have a Release file"));
  EXPECT_THAT(error.remedy(), HasSubstr("An old release moves"));
}

TEST_F(OwnMirror, AReleaseIsFollowedToTheArchiveWhichHasNoUpdatesSuite) {
  set_variable("REPROBOX_DEBIAN_SECURITY_MIRROR", address());
  set_variable("REPROBOX_DEBIAN_ARCHIVE_MIRROR", address() + "/old");
  const Packages locked = resolve({"tool"});
  tests::shell(archive.path(), R"(mkdir -p old/dists old-security/dists; mv pool old; mv dists/bookworm old/dists
                                  mv dists/bookworm-security old-security/dists; rm -r dists)");
  EXPECT_EQ(output(locked, "cat /usr/share/tool.version"), "1:2.0~rc1+b1\n");
  EXPECT_EQ(output(resolve({"extra"}), "cat /usr/share/extra.version"), "1\n");
  EXPECT_THAT(tests::shell(home.path(), "ls clients/apt/*/lists"), HasSubstr("old-security_dists_bookworm-security"));
}

TEST_F(OwnMirror, ARetiredReleaseDoesWithItsMainSuiteThoughThatHasExpired) {
  set_variable("REPROBOX_DEBIAN_SECURITY_MIRROR", address());
  root.os = "debian:buster";
  EXPECT_EQ(resolve({"extra"}).size(), 1);
}

TEST_F(OwnMirror, ASupportedReleaseNeverGoesWithoutItsSecurityFixes) {
  set_variable("REPROBOX_DEBIAN_SECURITY_MIRROR", address() + "/mistyped");
  EXPECT_THAT(tests::error_of([&] { resolve({"extra"}); }).what(), HasSubstr("bookworm-security"));
}

TEST_F(OwnMirror, AMissingKeyringHasARemedyThatEveryHostCanFollow) {
  EXPECT_TRUE(tests::Forked([&] {
                tests::mount_tmpfs("/usr/share/keyrings", "size=4k");
                const tests::ScopedVariable unset("REPROBOX_UBUNTU_KEYRING", std::nullopt);
                EXPECT_THAT(
                    obstacle_to_host_apt({"ubuntu", "noble"}, root.arch).value().remedy(),
                    testing::AllOf(testing::StartsWith("Install skopeo"), HasSubstr("REPROBOX_UBUNTU_KEYRING")));
              }).passed());
}

TEST_F(OwnMirror, AVersionThatIsGoneNamesTheNearest) {
  const Packages packages = resolve({"tool=1.0"});
  withdraw("tool_1.0_all.deb");
  const Error error = tests::error_of([&] { fetch(packages); });
  EXPECT_EQ(error.fault(), Fault::environment);
  EXPECT_THAT(error.what(), HasSubstr("1.0 of tool is gone"));
  EXPECT_THAT(error.remedy(), HasSubstr("1:2.0~rc1+b1"));
}

TEST_F(OwnMirror, AKillDuringADownloadOrABuildHarmsNothing) {
  const Packages packages = resolve({"tool", "slow"});
  set_fault("stall");
  tests::Forked downloading([&] { install(packages); });
  ASSERT_TRUE(tests::eventually([&] { return contains(join(requested_files(), " "), "/tool_"); }));
  downloading.kill();

  set_fault("");
  tests::Forked building([&] { install(packages); });
  ASSERT_TRUE(tests::eventually([&] {
    return std::any_of(fs::directory_iterator(home.path() / "scratch"), {},
                       [](const fs::path& folder) { return fs::exists(folder / "layer/started"); });
  }));
  building.kill();
  EXPECT_EQ(tests::count_entries(home.path() / "layers"), 0);
  EXPECT_EQ(output(packages, "dpkg --audit; cat /usr/share/slow.version"), "1\n");
}

TEST_F(OwnMirror, FourColdRunsDownloadAndBuildOnceWhileGcRuns) {
  std::list<tests::Forked> runs;
  for (int i = 0; i < 4; ++i) {
    runs.emplace_back([&] {
      Store running(home.path());
      const TemporaryFolder announced = running.scratch();
      EXPECT_EQ(output(resolve({"tool"}), "cat /usr/share/tool.version"), "1:2.0~rc1+b1\n");
    });
  }
  Store collector(home.path());
  EXPECT_TRUE(tests::eventually([&] {
    collector.collect_garbage([] { return std::set<std::string>(); });
    return tests::count_entries(home.path() / "blobs") == 2;
  }));
  for (tests::Forked& run : runs) EXPECT_TRUE(run.passed());
  EXPECT_EQ(requested_files().size(), 2);
  EXPECT_EQ(tests::count_entries(home.path() / "layers"), 1);
}

TEST_F(OwnMirror, DamagedFilesAndListsAreFetchedAgain) {
  const Packages packages = resolve({"extra"});
  fetch(packages);
  tests::shell(home.path(),
               "chmod u+w blobs/*; for file in blobs/* clients/apt/*/lists/*Packages* clients/apt/*/lists.bin; do echo "
               "junk >$file; done");
  EXPECT_EQ(resolve({"extra"}), packages);
  tests::shell(home.path(), "for file in clients/apt/*/lists/*Packages*; do : >$file; done");
  EXPECT_EQ(resolve({"extra"}), packages);
  EXPECT_EQ(output(packages, "cat /usr/share/extra.version"), "1\n");
}

TEST_F(OwnMirror, AFullDiskIsNeverBlamedOnThePackages) {
  for (const char* size : {"size=8k", "size=200k", "size=1500k"}) {
    EXPECT_TRUE(tests::Forked([&] {
                  tests::mount_tmpfs(home.path(), size);
                  try {
                    EXPECT_EQ(output(resolve({"extra"}), "cat /usr/share/extra.version"), "1\n");
                    EXPECT_STRNE(size, "size=8k");
                  } catch (const Error& error) {
                    EXPECT_EQ(error.fault(), Fault::machine) << error.what();
                    EXPECT_THAT(error.remedy(), HasSubstr("reprobox gc")) << error.what();
                    EXPECT_EQ(tests::count_entries(home.path() / "layers"), 0);
                  }
                }).passed())
        << size;
  }
}

}  // namespace
}  // namespace reprobox::images

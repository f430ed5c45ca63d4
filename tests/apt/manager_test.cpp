// Resolving and installing, against a mirror whose content is known.
#include "images/apt/control.hpp"
#include "images/archive/folder_as_root.hpp"
#include "own_mirror.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {
namespace {

using testing::HasSubstr;

std::string described(const Packages& packages) {
  Strings items;
  for (const Package& package : packages) items.push_back(package.name + '=' + package.version);
  return join(items, " ");
}

TEST_F(OwnMirror, ResolvesVersionsWithWhatTheyNeed) {
  EXPECT_EQ(described(resolve({"tool"})), "libtool9=1:2.0~rc1+b1 tool=1:2.0~rc1+b1");
  EXPECT_EQ(described(resolve({"Tool = 1.0"})), "libtool9=1.0 tool=1.0");
  EXPECT_EQ(described(resolve({"tool=1.*", "helper", "bash"})), "extra=1 libtool9=1.0 tool=1.0");
  EXPECT_EQ(resolve({"extra"}).at(0).file, "pool/extra_1_all.deb");
  EXPECT_THAT(requested_files(), testing::IsEmpty());
}

TEST_F(OwnMirror, WhatCannotBeMetIsExplained) {
  const auto refusal = [&](const Strings& specs) {
    const Error error = tests::error_of([&] { resolve(specs); });
    EXPECT_EQ(error.fault(), Fault::environment) << error.what();
    return error.what() + ('\n' + error.remedy());
  };
  EXPECT_THAT(refusal({"toool"}),
              testing::AllOf(HasSubstr("Unable to locate package toool"), HasSubstr("Did you mean tool?")));
  EXPECT_THAT(refusal({"tool=1.5"}), HasSubstr("1.0 and 1:2.0~rc1+b1"));
  EXPECT_THAT(refusal({"tool", "rival"}), HasSubstr("Conflicts"));
  for (const char* lookalike : {"tool+", "t..l"}) EXPECT_THAT(refusal({lookalike}), HasSubstr("has no package"));
}

TEST_F(OwnMirror, ScriptsRunInOrderAndOnlyInside) {
  EXPECT_EQ(output(resolve({"early", "tool=1.0"}), "cat /etc/early; dpkg --audit"), "configured\n");
  EXPECT_FALSE(fs::exists("/etc/early"));
}

TEST_F(OwnMirror, APackageOfTheBaseCanBeReplaced) {
  EXPECT_EQ(output(resolve({"hostname=0.1"}), "cat /usr/share/hostname.version; test ! -e /bin/hostname"), "0.1\n");
}

TEST_F(OwnMirror, ALocalDebBringsItsDependencies) {
  const Packages packages = resolve({archive.path() / "pool/tool_2.0~rc1+b1_all.deb"});
  EXPECT_EQ(output(packages, "cat /usr/share/tool.version"), "1:2.0~rc1+b1\n");
  EXPECT_THAT(requested_files(), testing::ElementsAre(HasSubstr("libtool9")));
}

TEST_F(OwnMirror, AFailingScriptShowsItsOutputAndLeavesNoLayer) {
  const Error error = tests::error_of([&] { install(resolve({"failing"})); });
  EXPECT_EQ(error.fault(), Fault::environment);
  EXPECT_THAT(error.what(), HasSubstr("it went wrong"));
  EXPECT_EQ(tests::count_entries(home.path() / "layers") + tests::count_entries(home.path() / "scratch"), 0);
}

TEST_F(OwnMirror, OfflineNeedsThePackageFilesAndNothingElse) {
  const Packages packages = resolve({"extra"});
  remove_tree(home.path() / "clients");
  EXPECT_THAT(tests::error_of([&] { install(packages, true); }).what(), HasSubstr("lacks extra 1, and --offline"));
  Store(home.path()).add_file(archive.path() / "pool/extra_1_all.deb");
  EXPECT_EQ(FolderAsRoot(install(packages, true).layers.back()).read("usr/share/extra.version", 100), "1\n");
  EXPECT_FALSE(fs::exists(home.path() / "clients"));
}

TEST_F(OwnMirror, ALockThatLiesChangesNoLaterRun) {
  const Packages honest = resolve({"extra"});
  Packages lie = honest;
  lie[0].sha256 = Store(home.path()).add_file(archive.path() / "pool/rival_1_all.deb");
  install(lie);
  EXPECT_EQ(output(honest, "cd /usr/share; ls *.version"), "extra.version\n");

  lie[0].sha256 = sha256("something else");
  lie[0].file = "keyring.gpg";
  EXPECT_THAT(tests::error_of([&] { fetch(lie); }).what(), HasSubstr("not in a mirror's pool"));
}

TEST_F(OwnMirror, ListsSignedByAnotherKeyAreRefused) {
  set_variable("REPROBOX_DEBIAN_KEYRING", "/usr/share/keyrings/debian-archive-keyring.gpg");
  const Error error = tests::error_of([&] { resolve({"tool"}); });
  EXPECT_EQ(error.fault(), Fault::machine);
  EXPECT_THAT(error.what(), HasSubstr("not signed"));
}

TEST_F(OwnMirror, UbuntuUsesItsOwnSuites) {
  root.os = "ubuntu:noble";
  EXPECT_EQ(described(resolve({"extra"})), "extra=1");
  EXPECT_THAT(tests::shell(home.path(), "ls clients/apt/noble-*/lists"), HasSubstr("noble-security_InRelease"));
}

TEST_F(OwnMirror, APackageMovedInFromAnotherReleaseComesFromThatOnesMirror) {
  Packages packages = resolve({"extra"});
  set_release_of(packages.at(0), "ubuntu:noble");
  set_variable("REPROBOX_DEBIAN_MIRROR", address() + "/empty");
  EXPECT_EQ(output(packages, "cat /usr/share/extra.version"), "1\n");
}

TEST_F(OwnMirror, AnImageOfDebianTakesPackagesToo) {
  root = {.os = "docker://example.invalid/derived", .arch = root.arch};
  EXPECT_EQ(output(resolve({"extra", "bash"}), "cat /usr/share/extra.version"), "1\n");
}

}  // namespace
}  // namespace reprobox::images

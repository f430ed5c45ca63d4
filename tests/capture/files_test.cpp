
#include "runner/intake/capture/save.hpp"
#include "scene.hpp"

namespace reprobox::capture {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using LooseFiles = Scene;

TEST_F(LooseFiles, MoveToWorkAndRootAndOnlyIfUsed) {
  put_and_read("project/app", "#!/bin/sh\n", 0755);
  put_and_read(".apprc", "data = " + at("project/data") + "\n");
  put("project/unused");
  const Draft taken = draft();
  EXPECT_THAT(taken.copies, ElementsAre(Key("/root/.apprc"), Key("/work/app")));
  EXPECT_EQ(taken.copies.at("/root/.apprc").content, "data = /work/data\n");
  EXPECT_TRUE(taken.copies.at("/work/app").executable);
  EXPECT_THAT(taken.document.dump(), testing::Not(HasSubstr("alice")));
}

TEST_F(LooseFiles, KeepTheLinksThatLedToThem) {
  put("project/lib/libx.so.1.2");
  link("project/lib/libx.so.1", "libx.so.1.2");
  link("current", at("project/lib"));
  read("current/libx.so.1");
  const Draft taken = draft();
  EXPECT_THAT(taken.copies, ElementsAre(Key("/work/lib/libx.so.1.2")));
  EXPECT_EQ(taken.document["files"]["/work/lib/libx.so.1"]["link"], "libx.so.1.2");
  EXPECT_EQ(taken.document["files"]["/root/current"]["link"], "/work/lib");
}

TEST_F(LooseFiles, ThatWereOnlyAskedAboutLoseTheirContent) {
  put_and_read("project/diary", "dear diary");
  seen_.activity.unread.insert(at("project/diary"));
  const Draft taken = draft();
  EXPECT_THAT(taken.copies, IsEmpty());
  EXPECT_EQ(taken.document["files"]["/work/diary"]["text"], "");
}

TEST_F(LooseFiles, IncludeTheFolderThatWasWrittenTo) {
  put("project/out/result");
  seen_.activity.written.insert(at("project/out/result"));
  EXPECT_EQ(draft().document["files"], Json({{"/work/out", {{"folder", true}}}}));
}

TEST_F(LooseFiles, AboveTheWorkingFolderKeepTheirPlace) {
  put_and_read("project/data/in.txt");
  put_and_read("project/build/app");
  seen_.invocation.folder = at("project/build");
  seen_.activity.climbed = {at("project")};
  const Draft taken = draft();
  EXPECT_THAT(taken.copies, ElementsAre(Key("/work/build/app"), Key("/work/data/in.txt")));
  EXPECT_EQ(taken.document["script"], "mkdir -p /work/build\ncd /work/build\nexec ./app\n");
}

TEST_F(LooseFiles, NamedInABinaryStayReachable) {
  put_and_read("project/app", std::string(1, '\0') + at("project/lib"));
  EXPECT_EQ(draft().document["files"], Json({{at("project"), {{"link", "/work"}}}}));
}

TEST_F(LooseFiles, ThatArePrivateAreNeverTaken) {
  put_and_read(".ssh/config");
  put_and_read("project/deploy.txt", "-----BEGIN OPENSSH PRIVATE KEY-----\n");
  put(".aws/config");
  link("project/innocent", "../.aws/config");
  read("project/innocent");
  put("dotfiles/net");
  link(".netrc", "dotfiles/net");
  read(".netrc");
  const Draft taken = draft();
  EXPECT_THAT(taken.copies, IsEmpty());
  EXPECT_FALSE(taken.document.contains("files"));
  EXPECT_THAT(taken.withheld,
              Contains(testing::AllOf(HasSubstr(".ssh/config"), HasSubstr("deploy.txt"), HasSubstr(".netrc"))));
}

TEST_F(LooseFiles, ThatAreLargeNeedAYes) {
  put_and_read("project/wanted", std::string(200, 'x'));
  put_and_read("project/weights", std::string(200, 'x'));
  choices_.sizes = {100, [](const std::string& path, std::uint64_t) { return path.ends_with("wanted"); }};
  const Draft taken = draft();
  EXPECT_THAT(taken.copies, ElementsAre(Key("/work/wanted")));
  EXPECT_THAT(taken.not_carried, Contains(HasSubstr("weights (200 bytes)")));
}

TEST_F(LooseFiles, ThatAreManyNeedAYesToo) {
  for (int number = 0; number < 30; ++number) put_and_read(fmt::format("project/{}", number), std::string(100, 'x'));
  choices_.sizes.large = 100;
  EXPECT_EQ(draft().copies.size(), 10);
}

TEST_F(LooseFiles, LoseTheSecretsInThem) {
  seen_.invocation.variables["API_TOKEN"] = "tok-5f3a9c1d77";
  seen_.invocation.command = {"./app", "--auth", "tok-5f3a9c1d77"};
  seen_.outcome.err = "bad token tok-5f3a9c1d77";
  put_and_read("project/settings", "auth tok-5f3a9c1d77\nurl https://me:hunter2pass@example.invalid/\n");
  const Draft taken = draft();
  EXPECT_EQ(taken.copies.at("/work/settings").content, "auth <redacted>\nurl https://me:<redacted>@example.invalid/\n");
  EXPECT_THAT(taken.document.dump() + taken.err, testing::Not(HasSubstr("5f3a9c1d77")));
  EXPECT_THAT(taken.withheld, Contains(HasSubstr("API_TOKEN")));
  choices_.kept_secrets = {"API_TOKEN"};
  EXPECT_EQ(draft().document["env"]["API_TOKEN"], "tok-5f3a9c1d77");
}

TEST_F(LooseFiles, AreSavedBesideTheManifestWithOneEntryForAFolder) {
  put_and_read("project/src/a.py");
  put_and_read("project/src/deep/b.py");
  save(draft(), at("out/bug.yaml"));
  EXPECT_THAT(read_file(at("out/bug.yaml")), HasSubstr("files:\n  src: bug.files/work/src\n"));
  EXPECT_EQ(read_file(at("out/bug.files/work/src/deep/b.py")), "x");
  EXPECT_EQ(tests::error_of([&] { check_destination(at("out/bug.yml"), false); }).fault(), Fault::input);
  EXPECT_EQ(tests::error_of([&] { check_destination("-", true); }).fault(), Fault::input);
}

TEST(Relocating, MovesWholeNamesAndTheInnermostFolder) {
  Relocation move;
  move.add("/home/al", "/root");
  move.add("/home/al/app", "/work");
  EXPECT_EQ(move("/home/al/app/lib:/home/al/apple:/home/alice:/mnt/home/al"),
            "/work/lib:/root/apple:/home/alice:/mnt/home/al");
  EXPECT_EQ(move("cc -I/home/al/app --out=/home/al"), "cc -I/work --out=/root");
}

}  // namespace
}  // namespace reprobox::capture

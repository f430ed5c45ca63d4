// The user's own files and names come to no harm in records and in the store.
#include <sys/socket.h>
#include <sys/stat.h>

#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using OwnFiles = ProgramTest;

TEST_F(OwnFiles, NamesThatAreNotUtf8SurviveARecord) {
  write("d/caf\xe9.txt", "x\n");
  write("d/caf\xe8.txt", "y\n");
  write("d/\xf4\x8f\xbb\xa9", "z\n");  // U+10FEE9, which is how a record spells the byte E9
  write_manifest("files: [d]\nscript: test $(cat d/caf?.txt d/$(printf '\\364\\217\\273\\251') | wc -l) = 3");
  const Ran first = reprobox({"run", "manifest.yaml", "--json"});
  ASSERT_EQ(first.status, 0) << first;
  write("record.json", first.out);
  for (const std::string& source : {first.json()["record"].get<std::string>(), std::string("record.json")}) {
    EXPECT_EQ(reprobox({"run", source}).status, 0) << source;
  }
}

TEST_F(OwnFiles, ASocketInAFolderIsLeftOut) {
  write("app/.git/HEAD", "");
  ASSERT_EQ(::mknod((folder() / "app/.git/fsmonitor.ipc").c_str(), S_IFSOCK | 0600, 0), 0);
  write_manifest("files: [app]\nscript: test $(ls app/.git) = HEAD");
  EXPECT_EQ(reprobox({"run", "manifest.yaml"}).status, 0);
}

TEST_F(OwnFiles, FoldersDoNotCountAgainstTheLimitOnFiles) {
  variables["REPROBOX_HOME"] = folder() / "home";
  for (int outer = 0; outer < 1000; ++outer) {
    const fs::path inner = folder() / "many" / std::to_string(outer);
    fs::create_directories(inner);
    for (int link = 0; link < 50; ++link) fs::create_symlink("x", inner / std::to_string(link));
  }
  write_manifest("files: [many]\nscript: 'true'");
  EXPECT_EQ(reprobox({"diff", "manifest.yaml"}).status, 0);
  write("many/one-more", "");
  EXPECT_THAT(reprobox({"diff", "manifest.yaml"}).err, testing::HasSubstr("limit of 50000 files"));
}

TEST_F(OwnFiles, GcForgetsOnlyRecordsAndOnlyGivenAUnit) {
  variables["REPROBOX_HOME"] = folder() / "home";
  reprobox({"bisect", "--max-trials", "1", "--", "false"});
  const Strings mine{"home/records/notes.json", "home/records/0123456789ab.json"};
  for (const std::string& name : mine) write(name, "{}");
  const Ran refused = reprobox({"gc", "--forget-older-than", "30"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, testing::HasSubstr("30d for days"));
  EXPECT_EQ(reprobox({"gc", "--forget-older-than", "1ms", "--json"}).json()["records"], 1);
  for (const std::string& name : mine) EXPECT_TRUE(fs::exists(folder() / name)) << name;
}

// Making sense of each entry took seconds for a large project, so here one makes none.
TEST_F(OwnFiles, LogAndGcDoNotInterpretARecordsListOfFiles) {
  variables["REPROBOX_HOME"] = folder() / "home";
  const std::string id = reprobox({"bisect", "--json", "--max-trials", "1", "--", "false"}).json()["record"];
  const std::string name = fmt::format("home/records/{}.json", id);
  Json record = parse_json(read_file(folder() / name), name);
  record["manifest"]["files"] = {{"/work/a", {{"unknown", 1}}}};
  write(name, json_text(record));
  ASSERT_EQ(reprobox({"show", id}).status, 2);
  EXPECT_THAT(reprobox({"log"}).out, testing::HasSubstr(id));
  EXPECT_EQ(reprobox({"gc"}).status, 0);
}

TEST_F(OwnFiles, LastNamesTheNewestRecordUnlessAFileHasThatName) {
  variables["REPROBOX_HOME"] = folder() / "home";
  for (const char* command : {"show", "bisect"})  // `last` is a program too
    EXPECT_THAT(reprobox({command, "last"}).err, testing::HasSubstr("no record yet"));
  reprobox({"bisect", "--max-trials", "1", "--", "false"});
  const Json newest = reprobox({"bisect", "--json", "--max-trials", "1", "--", "true"}).json();
  EXPECT_EQ(reprobox({"show", "last", "--json"}).json()["record"], newest["record"]);
  write("last", "name: mine\nos: debian:12\nscript: ls\n");
  EXPECT_EQ(reprobox({"show", "last", "--json"}).json()["manifest"]["name"], "mine");
}

TEST_F(OwnFiles, BadUsageEndsAGitBisectionAndABadManifestSkipsTheCommit) {
  write("manifest.yaml", "os: [");
  EXPECT_EQ(reprobox({"run", "--git-bisect", "manifest.yaml"}).status, 125);
  for (const char* mistake : {"--expct=exit=1", "--expect=signal=SIGNONE", "--timeout=soon", "--allow=all"}) {
    EXPECT_EQ(reprobox({"run", "--git-bisect", "manifest.yaml", mistake}).status, 128) << mistake;
  }
}

TEST_F(OwnFiles, AFullStdoutIsNotBlamedOnTheStore) {
  images::Call call = call_of({});
  call.command = {"sh", "-c", "\"$0\" schema >/dev/full", program()};
  const std::string said = images::call(call).err;
  EXPECT_THAT(said, testing::HasSubstr("cannot write to stdout"));
  EXPECT_THAT(said, testing::Not(testing::HasSubstr("gc")));
}

}  // namespace
}  // namespace reprobox::tests

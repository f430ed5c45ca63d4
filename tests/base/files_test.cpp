#include "sandbox/base/files.hpp"

#include <csignal>

#include "sandbox/base/json.hpp"
#include "sandbox/base/new_file.hpp"
#include "sandbox/base/sha256.hpp"
#include "tests/support/support.hpp"

namespace reprobox {
namespace {

TEST(Files, WrittenFilesReadBackWithinTheirLimit) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "new/file";
  write_file(file, "abc");
  EXPECT_EQ(read_file(file, 3), "abc");
  EXPECT_EQ(sha256_of_file(file), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(tests::error_of([&] { read_file(file, 2); }).fault(), Fault::input);
}

TEST(Files, ANewFileReplacesTheOldOneOnlyWhenPublished) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "file";
  write_file(path, "old");
  NewFile file(folder.path());
  write_all(file.descriptor(), "new");
  EXPECT_EQ(read_file(path), "old");
  file.publish(path, 0640);
  EXPECT_EQ(read_file(path), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms(0640));
  fs::create_directories(folder.path() / "folder/full");
  tests::error_of([&] { write_file(folder.path() / "folder", "refused"); });
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
}

TEST(Files, AKilledWriterLeavesNoDraft) {
  const TemporaryFolder folder;
  const auto write_and_die = [&] {
    const NewFile file(folder.path());
    write_all(file.descriptor(), "half");
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(write_and_die(), testing::KilledBySignal(SIGKILL), "");
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(Files, RemovingATreeEntersClosedFoldersAndFollowsNoLink) {
  const TemporaryFolder folder;
  write_file(folder.path() / "outside/file", "");
  write_file(folder.path() / "tree/closed/file", "");
  fs::create_directory_symlink("../outside", folder.path() / "tree/link");
  fs::permissions(folder.path() / "tree/closed", fs::perms::none);
  remove_tree(folder.path() / "tree");
  EXPECT_FALSE(fs::exists(folder.path() / "tree"));
  EXPECT_TRUE(fs::exists(folder.path() / "outside/file"));
}

TEST(Files, BeneathGoesByWholeNames) {
  EXPECT_TRUE(is_beneath("/a/b", "/a"));
  EXPECT_TRUE(is_beneath("/a", "/a"));
  EXPECT_FALSE(is_beneath("/ab", "/a"));
  EXPECT_FALSE(is_beneath("/a/../b", "/a"));
}

TEST(Json, DeepNestingIsRefused) {
  const std::string deep = std::string(100000, '[') + std::string(100000, ']');
  EXPECT_THAT(tests::error_of([&] { parse_json(deep, "x.json"); }).what(), testing::HasSubstr("x.json nests deeper"));
}

}  // namespace
}  // namespace reprobox

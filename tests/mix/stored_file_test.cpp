#include "images/pins/stored_file.hpp"

#include "sandbox/base/sha256.hpp"
#include "tests/support/support.hpp"

namespace reprobox::images {
namespace {

TEST(StoredFiles, AreFoundInEveryKindOfSpec) {
  const std::string start = "store:" + sha256("") + "/";
  const auto name_in = [](const std::string& spec) { return stored_file_in(spec).value().name; };
  EXPECT_EQ(name_in("tar:" + start + "my root[1];b.tar"), "my root[1];b.tar");
  EXPECT_EQ(name_in("tar:" + start + "[1]"), "[1]");
  EXPECT_EQ(name_in(start + "a ; b.deb"), "a ; b.deb");
  EXPECT_EQ(name_in("a @ " + start + "a.whl[x,y] ; os_name == 'a/b'"), "a.whl");
  EXPECT_EQ(name_in(start + "a.whl --hash=sha256:" + sha256("")), "a.whl");
  EXPECT_EQ(stored_file_in("--find-links " + start + "a.zip").value().text(), start + "a.zip");
}

TEST(StoredFiles, HaveAHashAndAPlainName) {
  for (const char* end : {"", "/", "/..", "/a/b", "0/a"}) EXPECT_FALSE(read_stored_file("store:" + sha256("") + end));
  for (const char* text : {"", "store:", "store:/a", "bookstore::a"}) EXPECT_FALSE(stored_file_in(text));
}

}  // namespace
}  // namespace reprobox::images

// Unpacking: what is kept, and that nothing lands outside.
#include "images/archive/archive.hpp"

#include "images/archive/folder_as_root.hpp"
#include "tests/image_support/workshop.hpp"

namespace reprobox::images {
namespace {

using testing::HasSubstr;

class Archive : public testing::Test {
 protected:
  // Each entry is a Python tuple: the name, the tarfile type, and the content or the link's target.
  void unpack_entries(const std::string& entries, const Unpacking& how = {}) {
    write_file(at("make.py"), fmt::format(R"(import io, tarfile
from tarfile import CHRTYPE, DIRTYPE, LNKTYPE, REGTYPE, SYMTYPE
with tarfile.open("made.tar", "w") as tar:
    for name, kind, text in [{}]:
        entry = tarfile.TarInfo(name)
        entry.type, entry.mode = kind, 0o4755
        entry.size, entry.linkname = (len(text), "") if kind == REGTYPE else (0, text)
        tar.addfile(entry, io.BytesIO(text.encode()))
)",
                                          entries));
    tests::shell(folder.path(), "python3 make.py");
    unpack(at("made.tar"), at("out"), how);
  }
  fs::path at(const std::string& name) const { return folder.path() / name; }
  std::string listing() const {
    return tests::shell(at("out"), "find . -mindepth 1 -printf '%P\\n' | LC_ALL=C sort | xargs");
  }

  TemporaryFolder folder;
};

TEST_F(Archive, KeepsFilesLinksAndNamesButNoPrivilege) {
  unpack_entries(
      R"(("./é dir/a", REGTYPE, "text"), ("/b", LNKTYPE, "é dir/a"), ("c", SYMTYPE, "/b"), ("null", CHRTYPE, ""))");
  EXPECT_EQ(listing(), "b c é dir é dir/a\n");
  EXPECT_TRUE(fs::equivalent(at("out/b"), at("out/é dir/a")));
  EXPECT_EQ(fs::status(at("out/b")).permissions(), fs::perms(0755));
  EXPECT_EQ(FolderAsRoot(at("out")).read("c", 100), "text");
}

TEST_F(Archive, LinksLeadNowhereOutside) {
  write_file(at("outside/file"), "untouched");
  const std::string outside = at("outside");
  unpack_entries(R"(("up", SYMTYPE, "../.."), ("up/outside/file", REGTYPE, "1"))");
  EXPECT_EQ(read_file(at("out/outside/file")), "1");
  unpack_entries(fmt::format(R"(("link", SYMTYPE, "{}/file"), ("link", REGTYPE, "2"))", outside));
  tests::error_of([&] { unpack_entries(fmt::format(R"(("in", SYMTYPE, "{}"), ("in/file", REGTYPE, "3"))", outside)); });
  tests::error_of([&] { unpack_entries(fmt::format(R"(("hard", LNKTYPE, "{}/file"))", outside)); });
  EXPECT_THAT(tests::error_of([&] { unpack_entries(R"(("../outside/file", REGTYPE, "4"))"); }).what(),
              HasSubstr("leads outside"));
  unpack_entries(R"(("up/outside/.wh.file", REGTYPE, ""), (".wh...", REGTYPE, ""))", {.whiteouts = true});
  EXPECT_EQ(read_file(at("outside/file")), "untouched");
  EXPECT_EQ(fs::hard_link_count(at("outside/file")), 1);
}

TEST_F(Archive, WhiteoutsHideOnlyWhatEarlierArchivesLeft) {
  unpack_entries(R"(*[(name, REGTYPE, "") for name in ["gone/deep", "kept", "opaque/old", "opaque/sub/old"]])");
  unpack_entries(
      R"(*[(name, REGTYPE, "") for name in [".wh.gone", "opaque/sub/new", "opaque/.wh..wh..opq", "new", ".wh.new"]])",
      {.whiteouts = true});
  EXPECT_EQ(listing(), "kept new opaque opaque/sub opaque/sub/new\n");
}

TEST_F(Archive, AWhiteoutBeneathWhatIsNoLongerAFolderHidesNothing) {
  unpack_entries(R"(*[(name, REGTYPE, "") for name in ["a/old", "b/sub/old", "c/old", "d/old", "real/old", "real/x"]],
                    ("through", SYMTYPE, "real"))");
  unpack_entries(R"(("a", REGTYPE, "file"), ("a/.wh.old", REGTYPE, ""),
                    ("b", REGTYPE, ""), ("b/sub/.wh..wh..opq", REGTYPE, ""),
                    ("c", SYMTYPE, "real"), ("c/.wh.old", REGTYPE, ""),
                    ("d", SYMTYPE, "nowhere"), ("d/.wh.old", REGTYPE, ""), ("through/.wh.x", REGTYPE, ""))",
                 {.whiteouts = true});
  EXPECT_EQ(listing(), "a b c d real real/old through\n");
  EXPECT_EQ(read_file(at("out/a")), "file");
}

TEST_F(Archive, ALayerMayHaveNoBytes) {
  unpack_entries(R"(("kept", REGTYPE, ""))");
  tests::shell(folder.path(), ": >empty; gzip <empty >empty.gz; head -c 1024 /dev/zero >zeros");
  for (const char* name : {"empty", "empty.gz", "zeros"}) unpack(at(name), at("out"), {.whiteouts = true});
  EXPECT_EQ(listing(), "kept\n");
}

TEST_F(Archive, ALinkToAFolderStaysOnlyIfAsked) {
  unpack_entries(R"(("usr/bin", DIRTYPE, ""), ("bin", SYMTYPE, "usr/bin"))");
  unpack_entries(R"(("bin", DIRTYPE, ""), ("bin/a", REGTYPE, ""))", {.keep_folder_links = true});
  unpack_entries(R"(("bin", DIRTYPE, ""), ("bin/b", REGTYPE, ""))");
  EXPECT_EQ(listing(), "bin bin/b usr usr/bin usr/bin/a\n");
}

TEST_F(Archive, DamageAndExcessAreInputFaults) {
  tests::shell(folder.path(),
               "seq 200000 >numbers; tar czf whole.tgz numbers; head -c 9000 whole.tgz >cut.tgz; : >empty");
  for (const char* name : {"cut.tgz", "numbers", "empty", "missing"}) {
    EXPECT_EQ(tests::error_of([&] { unpack(at(name), at("out")); }).fault(), Fault::input) << name;
  }
  EXPECT_THAT(tests::error_of([&] { unpack(at("whole.tgz"), at("out"), {.most_bytes = mebibyte}); }).what(),
              HasSubstr("limit"));
}

TEST_F(Archive, AFolderPacksToTheSameBytesWheneverItWasMade) {
  tests::shell(
      folder.path(),
      "mkdir -p one/sub; echo x >one/sub/file; ln -s sub one/link; cp -R one two; touch -d 2001-01-01 two/sub/file");
  pack_folder(at("one"), at("one.tar"));
  pack_folder(at("two"), at("two.tar"));
  EXPECT_EQ(read_file(at("one.tar")), read_file(at("two.tar")));
  unpack(at("one.tar"), at("out"));
  EXPECT_EQ(read_file(at("out/link/file")), "x\n");
}

}  // namespace
}  // namespace reprobox::images

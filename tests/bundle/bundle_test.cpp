#include "runner/formats/bundle/bundle.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include <algorithm>

#include "runner/formats/bundle/tarball.hpp"
#include "runner/formats/record/record_json.hpp"
#include "sandbox/base/sha256.hpp"
#include "tests/sample_record/sample_record.hpp"
#include "tests/support/support.hpp"

namespace reprobox::tests {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

struct Member {
  std::string name;
  std::string content;
  mode_t type = AE_IFREG;
  std::string hard_link;
};

using Members = std::vector<Member>;

class Bundles : public testing::Test {
 protected:
  void SetUp() override {
    const std::string source = sender.add_text("int main() {}\n");
    record.manifest =
        manifest_from({{"files", {{"a.c", {{"sha256", source}}}, {"ü \n", {{"sha256", sender.add_text("odd")}}}}},
                       {"baseline", {{"files", {{"a.c", {{"sha256", sender.add_text("good")}}}}}}}});
    record.lock = images::Lock{
        images::Pins{.os = "debian:bookworm",
                     .arch = "amd64",
                     .root = {{.name = "base", .version = "1", .sha256 = package, .file = "pool/base_1.deb"}}}};
  }

  Strings pack(const Packing& packing = {}) {
    Strings names;
    for (const PackedFile& packed :
         write_bundle(record, sender, open_file(file, O_WRONLY | O_CREAT | O_TRUNC).get(), packing))
      names.push_back(packed.name);
    return names;
  }

  Members members() {
    pack();
    Members found;
    TarballReader tarball(file);
    while (const auto name = tarball.next()) {
      found.push_back({*name});
      tarball.read([&](std::string_view piece) { found.back().content += piece; });
    }
    return found;
  }

  void write_members(const Members& all) {
    const ArchiveHandle tar(archive_write_new(), archive_write_free);
    archive_write_set_format_pax(tar.get());
    archive_write_open_filename(tar.get(), file.c_str());
    for (const Member& member : all) {
      const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
      archive_entry_set_pathname(entry.get(), member.name.c_str());
      archive_entry_set_mode(entry.get(), member.type | 0644);
      archive_entry_set_size(entry.get(), std::ssize(member.content));
      if (member.type == AE_IFLNK) archive_entry_set_symlink(entry.get(), folder.path().c_str());
      if (!member.hard_link.empty()) archive_entry_set_hardlink(entry.get(), member.hard_link.c_str());
      ASSERT_EQ(archive_write_header(tar.get(), entry.get()), ARCHIVE_OK);
      archive_write_data(tar.get(), member.content.data(), member.content.size());
    }
  }

  // A bundle with a sound index around any record.
  void write_with_record(const Json& document, int format = 1) {
    const std::string text = json_text(document);
    write_members({{"bundle.json", json_text({{"format", format}, {"files", {{"record.json", sha256(text)}}}})},
                   {"record.json", text}});
  }

  // As a sender could, who also mends the index.
  void write_with_change(const std::string& name, const std::function<std::string(const std::string&)>& change) {
    Members all = members();
    Json index = Json::parse(all[0].content);
    for (Member& member : all) {
      if (member.name.ends_with("/" + name)) index["files"][name] = sha256(member.content = change(member.content));
    }
    all[0].content = json_text(index);
    write_members(all);
  }

  void expect_refused(const std::string& reason) {
    const Error error = error_of([&] { open_bundle(file, receiver); });
    EXPECT_EQ(error.fault(), Fault::input);
    EXPECT_THAT(error.what(), HasSubstr(reason));
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2) << "only the sender's store and the bundle";
  }

  TemporaryFolder folder;
  images::Store sender{folder.path() / "sender"};
  images::Store receiver{folder.path() / "receiver"};
  const fs::path file = folder.path() / "bug.tar.gz";
  const std::string package = sender.add_text("a package");
  Record record = searched_record(3);
};

TEST_F(Bundles, CarryARecordAndItsFiles) {
  const Strings names = pack();
  for (const char* name : {"manifest.yaml", "manifest.lock.json", "record.json", "files/work/a.c", "baseline/work/a.c"})
    EXPECT_THAT(names, Contains(name));
  EXPECT_TRUE(is_bundle(file));
  EXPECT_EQ(record_json(open_bundle(file, receiver)), record_json(record));
  for (const std::string& hash : stored_files(record.manifest)) EXPECT_TRUE(receiver.has_blob(hash));
  EXPECT_FALSE(receiver.has_blob(package));
}

TEST_F(Bundles, CarryPackagesWhenFull) {
  EXPECT_THAT(pack(), Not(Contains("packages/base_1.deb")));
  EXPECT_THAT(pack({.full = true}), Contains("packages/base_1.deb"));
  open_bundle(file, receiver);
  EXPECT_TRUE(receiver.has_blob(package));
}

TEST_F(Bundles, AreTheSameBytesFromAnotherStore) {
  pack({.full = true});
  const std::string first = read_file(file);
  EXPECT_EQ(first.substr(4, 4), std::string(4, '\0')) << "gzip's time stamp";
  const Record opened = open_bundle(file, receiver);
  write_bundle(opened, receiver, open_file(file, O_WRONLY | O_TRUNC).get(), {.full = true});
  EXPECT_EQ(read_file(file), first);
}

TEST_F(Bundles, SurviveBeingPackedAgainInAnotherOrder) {
  Members all = members();
  std::ranges::reverse(all);
  for (Member& member : all) member.name = "." + member.name.substr(member.name.find('/'));
  all.push_back({.name = "./files", .type = AE_IFDIR});
  write_members(all);
  fs::rename(file, folder.path() / "download");
  EXPECT_TRUE(is_bundle(folder.path() / "download"));
  EXPECT_EQ(open_bundle(folder.path() / "download", receiver).id, record.id);
}

TEST_F(Bundles, AreNotMistakenForManifests) {
  write_file(folder.path() / "m.yaml", "os: debian:12\n" + std::string(243, '#') + "ustar\n");
  EXPECT_FALSE(is_bundle(folder.path() / "m.yaml"));
  EXPECT_FALSE(is_bundle(folder.path()));
}

TEST_F(Bundles, CutShortAnywhereAreRefused) {
  pack();
  const std::string whole = read_file(file);
  for (std::size_t missing = 1; missing <= whole.size(); missing += missing < 20 ? 1 : 37) {
    write_file(file, whole.substr(0, whole.size() - missing));
    expect_refused("cut short");
  }
  write_file(file, "");
  expect_refused("not a sound bundle");
}

TEST_F(Bundles, WithAFlippedByteAreRefused) {
  pack();
  const std::string whole = read_file(file);
  constexpr std::size_t gzip_header = 10;
  for (std::size_t at = whole.size() - 1; at >= gzip_header + 23; at -= 23) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(~damaged[at]);
    write_file(file, damaged);
    expect_refused(file.native());
  }
}

TEST_F(Bundles, WithAChangedOrMissingFileAreRefused) {
  const Members sound = members();
  for (std::size_t index = 1; index < sound.size(); ++index) {
    Members all = sound;
    all[index].content += " ";
    write_members(all);
    expect_refused("has another SHA-256");
    all.erase(all.begin() + static_cast<std::ptrdiff_t>(index));
    write_members(all);
    expect_refused("is missing");
  }
}

TEST_F(Bundles, WithAnEntryThatDoesNotBelongAreRefused) {
  const Members sound = members();
  const std::vector<std::pair<Member, std::string>> cases{
      {{"../outside", "x"}, "leads out"},
      {{"a/../../outside", "x"}, "leads out"},
      {{folder.path() / "outside", "x"}, "absolute name"},
      {{"link", "", AE_IFLNK}, "is a link"},
      {{"hard", "", AE_IFREG, "../sender"}, "is a link"},
      {{"device", "", AE_IFCHR}, "device"},
      {{"pipe", "", AE_IFIFO}, "device"},
      {{"layers/0123/bin/sh", "x"}, "was added"},
      {sound.back(), "twice"},
  };
  for (const auto& [member, reason] : cases) {
    Members all = sound;
    all.push_back(member);
    write_members(all);
    expect_refused(reason);
  }
}

TEST_F(Bundles, ThatDeclareMoreThanTheLimitAreRefusedUnread) {
  // With room for the header alone, closing cannot write all that it declares.
  std::string header(512, '\0');
  std::size_t used = 0;
  const ArchiveHandle tar(archive_write_new(), archive_write_free);
  archive_write_set_format_gnutar(tar.get());
  archive_write_set_bytes_per_block(tar.get(), 0);
  archive_write_open_memory(tar.get(), header.data(), header.size(), &used);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_pathname(entry.get(), "huge");
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), most_unpacked_bytes + 1);
  archive_write_header(tar.get(), entry.get());
  write_file(file, header);
  expect_refused("more than the limit of 32");
}

TEST_F(Bundles, WithDataThatNoHeaderDeclaresAreRefused) {
  write_members(members());
  fs::resize_file(file, 20 * mebibyte);
  expect_refused("more data than it declares");
}

TEST_F(Bundles, CannotNameAFileOfTheReceiversStore) {
  write_with_record(record_json(record));
  expect_refused("lacks the file");
}

TEST_F(Bundles, CannotAskToLeaveTheSandbox) {
  Record unconfined = searched_record(1);
  unconfined.unconfined = true;
  write_with_record(record_json(unconfined));
  expect_refused("outside the sandbox");
}

TEST_F(Bundles, OfANewerFormatOrAnotherKindAreRefused) {
  write_with_record(record_json(searched_record(1)), 2);
  expect_refused("newer format 2");
  write_with_record({1, 2});
  expect_refused("not a record");
  write_members({{"README", "hello"}});
  expect_refused("no bundle.json");
}

TEST_F(Bundles, OfFormat1StillOpen) {
  const Record opened = open_bundle(source_folder() / "tests/fixtures/format1/bundle.tar.gz", receiver);
  EXPECT_EQ(opened.bisect->causes.at(0).at(0).id, "env:LD_PRELOAD");
  EXPECT_THAT(read_file(receiver.blob(opened.manifest.own.environment.at("file:/work/plugin.cpp").at("sha256"))),
              HasSubstr("throw"));
}

TEST_F(Bundles, CannotShowOneThingAndRunAnother) {
  for (const std::array<std::string, 3>& edit : {std::array<std::string, 3>{"manifest.yaml", "debian:bookworm", "host"},
                                                 {"manifest.yaml", "files/work/a.c", "baseline/work/a.c"},
                                                 {"manifest.lock.json", "base_1.deb", "base_2.deb"}}) {
    write_with_change(edit[0], [&](const std::string& text) { return replace_all(text, edit[1], edit[2]); });
    expect_refused(fmt::format("its {} is not what its record.json would run", edit[0]));
  }
  Members all = members();
  Json index = Json::parse(all[0].content);
  Member& shown = *std::ranges::find(all, "int main() {}\n", &Member::content);
  const Member hidden{shown.name + "~", shown.content};
  index["files"]["files/work/a.c~"] = sha256(hidden.content);
  index["files"]["files/work/a.c"] = sha256(shown.content = "harmless");
  all[0].content = json_text(index);
  all.push_back(hidden);
  write_members(all);
  expect_refused("its files/work/a.c is not what");
}

TEST_F(Bundles, MaySpellTheirManifestInAnotherWay) {
  record.manifest.own.request.specs["pip"] = {fmt::format("x @ store:{}/x-1-py3-none-any.whl", package)};
  write_with_change("manifest.yaml",
                    [](const std::string& text) { return "# Another release\n" + text + "network: no\n"; });
  EXPECT_EQ(open_bundle(file, receiver).id, record.id);
}

TEST_F(Bundles, OpenWithBytesThatAreNotUtf8) {
  record.manifest.own.environment["env:LATIN"] = "caf\xe9";
  pack();
  EXPECT_EQ(open_bundle(file, receiver).id, record.id);
}

}  // namespace
}  // namespace reprobox::tests

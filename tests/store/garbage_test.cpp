// gc, alone and beside other users of the store.
#include <csignal>
#include <thread>

#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/sha256.hpp"
#include "tests/image_support/workshop.hpp"

namespace reprobox::images {
namespace {

std::set<std::string> nothing_needed() { return {}; }

void fill_locked_folder(const fs::path& layer) {
  write_file(layer / "locked/file", std::string(100 * kibibyte, 'x'));
  fs::permissions(layer / "locked", fs::perms::none);
}

TEST(Garbage, KeepsRecordsAndTheirBlobsAlone) {
  const TemporaryFolder home;
  Store store(home.path());
  const std::string needed = store.add_text("needed");
  const std::string other = store.add_text("other");
  store.layer("layer", fill_locked_folder);
  store.remember("question", 1);
  write_file(store.client_cache("apt") / "lists", "x");
  tests::Forked([&] {
    const TemporaryFolder left = Store(home.path()).scratch();
    write_file(left.path() / "file", "x");
    std::raise(SIGKILL);
  }).passed();
  write_file(store.records_folder() / "record", "kept");

  const Freed freed = store.collect_garbage([&] { return std::set{needed}; });
  EXPECT_EQ(freed.blobs, 1);
  EXPECT_EQ(freed.layers, 1);
  EXPECT_EQ(freed.in_use, 0);
  EXPECT_GE(freed.bytes, 100 * kibibyte);
  EXPECT_TRUE(store.has_blob(needed));
  EXPECT_FALSE(store.has_blob(other));
  EXPECT_EQ(read_file(store.records_folder() / "record"), "kept");
  for (const char* name : {"layers", "answers", "clients", "scratch"})
    EXPECT_EQ(tests::count_entries(home.path() / name), 0) << name;
}

std::string listing_of(const fs::path& folder) {
  return tests::shell(folder, "find . -mindepth 2 -printf '%P %y %m\\n' -type f -printf '%T@ %s\\n' | sort");
}

TEST(Garbage, LeavesTheUsersOwnFilesWhateverTheyAreCalled) {
  for (const char* umask : {"022", "077"}) {
    const TemporaryFolder home;
    const TemporaryFolder elsewhere;
    tests::shell(elsewhere.path(), "mkdir linked; echo mine >linked/file");
    tests::shell(home.path(), fmt::format(R"(umask {0}
      for name in scratch/job/results scratch/reprobox-backup/a scratch/reprobox-240101/a scratch/old.gone/a \
          clients/acme/contract clients/apt/contract layers/map.svg layers/{1}/a blobs/a.bin blobs/{2} \
          answers/exam answers/{1} answers/.draft-letter records/notes; do
        mkdir -p $(dirname $name); printf mine >$name
      done
      printf x >blobs/{1}{1:.24}; chmod 400 blobs/{1}{1:.24}
      for name in scratch/reprobox-aB3dE5 clients/pip layers/{3} layers/{3}.gone; do ln -s {4}/linked $name; done)",
                                          umask, std::string(40, 'a'), sha256("mine"), std::string(40, 'b'),
                                          elsewhere.path().native()));
    const std::string before = listing_of(home.path()) + listing_of(elsewhere.path());
    Store store(home.path());
    for (const char* text : {"mine", "other"}) EXPECT_EQ(read_file(store.blob(store.add_text(text))), text);
    store.layer("layer", fill_locked_folder);
    for (const char* client : {"apt", "pip", "new"}) write_file(store.client_cache(client) / "cached", "x");
    const Freed freed = store.collect_garbage(nothing_needed);
    EXPECT_EQ(freed.blobs + freed.layers, 2);
    EXPECT_EQ(listing_of(home.path()) + listing_of(elsewhere.path()), before) << umask;
  }
}

TEST(Garbage, FollowsAStoreFolderThatIsALinkAndTakesOnlyItsOwnThere) {
  const TemporaryFolder home;
  tests::shell(home.path(), "mkdir -p store disk/photos; ln -s ../disk store/layers");
  Store store(home.path() / "store");
  store.layer("layer", fill_locked_folder);
  EXPECT_EQ(store.collect_garbage(nothing_needed).layers, 1);
  EXPECT_EQ(tests::shell(home.path(), "ls disk"), "photos\n");
}

TEST(Garbage, UsesAndTakesTheUnmarkedCachesOfTheFirstRelease) {
  const TemporaryFolder home;
  const auto make_caches = [&] {
    tests::shell(home.path(), fmt::format(R"(umask 077; mkdir -p clients; cd clients
      mkdir -p apt/bookworm-amd64-1383264413e8 micromamba/cache pip; touch micromamba/urls.txt pip/{})",
                                          sha256("")));
  };
  Store store(home.path());
  make_caches();
  store.collect_garbage(nothing_needed);
  EXPECT_EQ(tests::count_entries(home.path() / "clients"), 0);
  make_caches();
  for (const char* client : {"apt", "micromamba", "pip"}) EXPECT_EQ(store.client_cache(client).filename(), client);
}

TEST(Garbage, StopsOnSigtermAndTheNextOneFinishes) {
  const TemporaryFolder home;
  Store(home.path()).layer("layer", fill_locked_folder);
  tests::shell(home.path(), fmt::format("mkdir -p layers/{}.gone/half", std::string(40, 'a')));
  EXPECT_TRUE(tests::Forked([&] {
                interrupt::catch_signals();
                const auto stopped = [] { return std::raise(SIGTERM), nothing_needed(); };
                EXPECT_EQ(tests::error_of([&] { Store(home.path()).collect_garbage(stopped); }).fault(),
                          Fault::interrupt);
              }).passed());
  EXPECT_EQ(tests::count_entries(home.path() / "layers"), 2);
  Store(home.path()).collect_garbage(nothing_needed);
  EXPECT_EQ(tests::count_entries(home.path() / "layers"), 0);
}

TEST(Garbage, TakesWhatARunningCommandHasNotUsedAndNothingElse) {
  const TemporaryFolder home;
  std::string used_blob;
  {
    Store earlier(home.path());
    used_blob = earlier.add_text("used");
    earlier.add_text("unused");
    earlier.layer("used", fill_locked_folder);
    earlier.layer("unused", fill_locked_folder);
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(2100));  // stamps count in seconds
  {
    Store running(home.path());
    const fs::path blob = running.blob(used_blob);
    const fs::path layer = running.layer("used", {});
    const TemporaryFolder scratch = running.scratch();
    const Freed freed = Store(home.path()).collect_garbage(nothing_needed);
    EXPECT_EQ(freed.blobs, 1);
    EXPECT_EQ(freed.layers, 1);
    EXPECT_EQ(freed.in_use, 3);
    for (const fs::path& path : {blob, layer, scratch.path()}) EXPECT_TRUE(fs::exists(path)) << path;
  }
  EXPECT_EQ(Store(home.path()).collect_garbage(nothing_needed).layers, 1);
}

TEST(Garbage, KeepsTheBlobsOfARunThatStartsAndEndsWhileRecordsAreRead) {
  const TemporaryFolder home;
  Store store(home.path());
  std::string hash;
  store.collect_garbage([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    Store quick(home.path());
    hash = quick.add_text("file of the new record");
    write_file(quick.records_folder() / "record", hash);
    return nothing_needed();
  });
  EXPECT_TRUE(store.has_blob(hash));
}

TEST(Garbage, NeverTakesALayerFromUnderAnotherProcess) {
  const TemporaryFolder home;
  tests::Forked runs([&] {
    for (int round = 0; round < 200; ++round) {
      Store store(home.path());
      const fs::path layer =
          store.layer(round % 3, [](const fs::path& folder) { write_file(folder / "file", "whole"); });
      ASSERT_EQ(read_file(layer / "file"), "whole");
    }
    write_file(home.path() / "done", "");
  });
  EXPECT_TRUE(tests::eventually([&] {
    Store(home.path()).collect_garbage(nothing_needed);
    return fs::exists(home.path() / "done");
  }));
  EXPECT_TRUE(runs.passed());
}

TEST(Garbage, FreesADiskThatIsQuiteFull) {
  const TemporaryFolder home;
  EXPECT_TRUE(tests::Forked([&] {
                tests::mount_tmpfs(home.path(), "size=64k");
                Store store(home.path());
                store.add_text(std::string(64 * kibibyte, 'x'));
                tests::error_of([&] { store.add_text("no room"); });
                EXPECT_EQ(store.collect_garbage(nothing_needed).blobs, 1);
                EXPECT_TRUE(store.has_blob(store.add_text("room")));
              }).passed());
}

}  // namespace
}  // namespace reprobox::images

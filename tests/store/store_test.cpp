// Blobs, layers and answers, also after damage, a kill and a full or read-only disk.
#include <csignal>
#include <fstream>
#include <thread>

#include "images/build/clients.hpp"
#include "images/store/damage.hpp"
#include "sandbox/base/sha256.hpp"
#include "tests/image_support/workshop.hpp"

namespace reprobox::images {
namespace {

using testing::HasSubstr;

class StoreTest : public testing::Test {
 protected:
  TemporaryFolder home;
  Store store{home.path()};
};

void overwrite(const fs::path& file, const std::string& content) {
  fs::permissions(file, fs::perms::owner_all);
  std::ofstream(file) << content;
}

TEST_F(StoreTest, FilesABlobUnderItsHash) {
  write_file(home.path() / "file", "abc");
  const std::string hash = store.add_file(home.path() / "file");
  EXPECT_EQ(hash, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  overwrite(home.path() / "file", "changed");
  EXPECT_EQ(read_file(store.blob(hash)), "abc");
  EXPECT_EQ(read_file(store.blob(store.add_text(""))), "");
  EXPECT_FALSE(store.has_blob(sha256("other")));
  EXPECT_EQ(tests::error_of([&] { store.blob("../leases"); }).fault(), Fault::input);
}

TEST_F(StoreTest, ADamagedBlobCountsAsMissingAndCanBeAddedAgain) {
  const std::string hash = store.add_text("abc");
  overwrite(store.blob(hash), "abd");
  EXPECT_FALSE(store.has_blob(hash));
  EXPECT_EQ(read_file(store.blob(store.add_text("abc"))), "abc");
}

TEST_F(StoreTest, DamageThatKeepsTheFilesTimeIsFoundOnUse) {
  const std::string hash = store.add_text("abc");
  const fs::path path = store.blob(hash);
  const auto time = fs::last_write_time(path);
  overwrite(path, "abd");
  fs::last_write_time(path, time);
  EXPECT_THAT(tests::error_of([&] { store.blob(hash); }).what(), HasSubstr("damaged"));
  EXPECT_FALSE(store.has_blob(hash));
}

TEST_F(StoreTest, ManyThreadsMakeALayerOnce) {
  std::atomic<int> made = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const fs::path layer = store.layer("recipe", [&](const fs::path& folder) {
        ++made;
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        write_file(folder / "file", "whole");
      });
      EXPECT_EQ(read_file(layer / "file"), "whole");
    });
  }
  threads.clear();
  EXPECT_EQ(made, 1);
}

TEST_F(StoreTest, RecipesThatDifferOnlyInInvalidTextAreApart) {
  const auto nothing = [](const fs::path&) {};
  EXPECT_NE(store.layer("\xfe", nothing), store.layer("\xff", nothing));
}

TEST_F(StoreTest, AFailedOrKilledBuildLeavesNoLayer) {
  tests::error_of([&] { store.layer("recipe", [](const fs::path&) { throw Error(Fault::environment, "no"); }); });
  EXPECT_EQ(tests::count_entries(home.path() / "scratch"), 0);
  EXPECT_FALSE(tests::Forked([&] {
                 Store(home.path()).layer("recipe", [](const fs::path& folder) {
                   write_file(folder / "half", "");
                   std::raise(SIGKILL);
                 });
               }).passed());
  EXPECT_FALSE(store.has_layer("recipe"));
  EXPECT_TRUE(fs::is_empty(store.layer("recipe", [](const fs::path&) {})));
}

TEST_F(StoreTest, ALayerThatWasChangedIsMadeAgain) {
  const auto make = [](const fs::path& folder) { write_file(folder / "usr/file", "whole"); };
  for (const char* damage :
       {"rm usr/file", ": >usr/file", "chmod 0 usr/file", "touch usr/other", "mv usr/file usr/moved"}) {
    const fs::path layer = store.layer("recipe", make);
    EXPECT_EQ(read_file(layer / "usr/file"), "whole");
    expect_undamaged(store, {layer});
    tests::shell(layer, damage);
    EXPECT_THAT(tests::error_of([&] { expect_undamaged(store, {layer}); }).remedy(), HasSubstr("again")) << damage;
    EXPECT_FALSE(store.has_layer("recipe"));
  }
}

TEST_F(StoreTest, ALayerFromBeforeAPowerCutIsUsedOnlyIfItIsWhole) {
  int builds = 0;
  const auto make = [&](const fs::path& folder) {
    ++builds;
    write_file(folder / "usr/file", "whole");
  };
  const fs::path layer = store.layer("recipe", make);
  tests::shell(layer, "touch -d 2001-01-01 .");
  store.layer("recipe", make);
  EXPECT_EQ(builds, 1);
  tests::shell(layer, ": >usr/file; touch -d 2001-01-01 .");
  EXPECT_EQ(read_file(store.layer("recipe", make) / "usr/file"), "whole");
  EXPECT_EQ(builds, 2);
}

TEST_F(StoreTest, ALayerIsMadeAgainAfterARemovalOfTheStoreThatWasStopped) {
  const auto make = [](const fs::path& folder) { write_file(folder / "usr/file", "whole"); };
  store.layer("recipe", make);
  tests::shell(home.path(), "rm -r answers layers/*/usr/file");
  EXPECT_EQ(read_file(store.layer("recipe", make) / "usr/file"), "whole");
}

TEST_F(StoreTest, AnEntryOfTheWrongKindIsReplaced) {
  const auto make = [](const fs::path& folder) { write_file(folder / "file", "whole"); };
  store.layer("recipe", make);
  store.remember("question", 1);
  store.add_text("abc");
  tests::shell(
      home.path(),
      "for x in layers/*; do rm -r $x; touch $x; done; for x in answers/* blobs/*; do rm -f $x; mkdir $x; done");
  EXPECT_EQ(read_file(store.layer("recipe", make) / "file"), "whole");
  store.remember("question", 2);
  EXPECT_EQ(store.recall("question").value(), 2);
  EXPECT_EQ(read_file(store.blob(store.add_text("abc"))), "abc");
}

TEST_F(StoreTest, AnswersAgeAndSurviveNoDamage) {
  store.remember("question", {{"answer", 42}});
  EXPECT_EQ(store.recall("question", std::chrono::hours(1)).value().at("answer"), 42);
  const fs::path file = *fs::directory_iterator(home.path() / "answers");
  fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(2));
  EXPECT_FALSE(store.recall("question", std::chrono::hours(1)));
  overwrite(file, replace_all(read_file(file), ":42", ":43"));
  EXPECT_FALSE(store.recall("question"));
}

TEST_F(StoreTest, AFullDiskSaysWhatToDoAndKeepsNoPart) {
  EXPECT_TRUE(tests::Forked([&] {
                tests::mount_tmpfs(home.path(), "size=64k");
                const Error error = tests::error_of([&] { store.add_text(std::string(mebibyte, 'x')); });
                EXPECT_EQ(error.fault(), Fault::machine);
                EXPECT_THAT(error.remedy(), HasSubstr("reprobox gc"));
                EXPECT_EQ(tests::count_entries(home.path() / "blobs") + tests::count_entries(home.path() / "scratch"),
                          0);
                EXPECT_TRUE(store.has_blob(store.add_text("small")));
              }).passed());
}

TEST_F(StoreTest, AReadOnlyHomeSaysWhatToDo) {
  EXPECT_TRUE(tests::Forked([&] {
                tests::mount_tmpfs(home.path(), "ro");
                EXPECT_FALSE(store.has_blob(sha256("x")));
                EXPECT_THAT(tests::error_of([&] { store.add_text("x"); }).remedy(), HasSubstr("REPROBOX_HOME"));
                EXPECT_THAT(tests::error_of([&] { store.layer("x", {}); }).remedy(), HasSubstr("REPROBOX_HOME"));
                const tests::ScopedVariable no_clients("PATH", home.path());
                EXPECT_FALSE(try_store_and_clients(store).at(0).works);
              }).passed());
}

TEST_F(StoreTest, WhatCannotBeMadeAgainStaysOutOfTheCacheFolder) {
  const tests::ScopedVariable unset("REPROBOX_HOME", std::nullopt);
  const tests::ScopedVariable data("XDG_DATA_HOME", home.path() / "data");
  const tests::ScopedVariable cache("XDG_CACHE_HOME", home.path() / "cache");
  Store split = Store::open_default();
  EXPECT_TRUE(is_beneath(split.blob(split.add_text("x")), home.path() / "data/reprobox"));
  EXPECT_TRUE(is_beneath(split.layer("x", [](const fs::path&) {}), home.path() / "cache/reprobox"));
  EXPECT_EQ(fs::status(split.records_folder()).permissions(), fs::perms::owner_all);
}

}  // namespace
}  // namespace reprobox::images

// What the store has finished is on the disk before it has its name. This program's own fsync and syncfs take note.
#include <sys/syscall.h>
#include <unistd.h>

#include "images/store/blob_batch.hpp"
#include "tests/image_support/workshop.hpp"

namespace {

std::function<void(const std::filesystem::path&, bool)> on_sync;

int noted_sync(long call, int descriptor) {
  if (on_sync) on_sync(std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", descriptor)), call == SYS_syncfs);
  return static_cast<int>(::syscall(call, descriptor));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the linker's --wrap asks for these names
extern "C" int __wrap_fsync(int descriptor) { return noted_sync(SYS_fsync, descriptor); }
extern "C" int __wrap_syncfs(int descriptor) { return noted_sync(SYS_syncfs, descriptor); }
// NOLINTEND(readability-identifier-naming)

namespace reprobox::images {
namespace {

using testing::Contains;

class Syncing : public testing::Test {
 protected:
  // Notes each sync as "NAME with N", N being how many entries `folder` had then. A syncfs is named "everything".
  void watch(const std::string& folder) {
    on_sync = [this, folder](const fs::path& path, bool everything) {
      syncs.push_back(fmt::format("{} with {}", everything ? "everything" : path.filename().native(),
                                  tests::count_entries(home.path() / folder)));
    };
  }
  void TearDown() override { on_sync = nullptr; }

  TemporaryFolder home;
  Store store{home.path()};
  Strings syncs;
};

TEST_F(Syncing, ABlobIsSyncedBeforeItIsNamedAndItsFolderAfter) {
  watch("blobs");
  store.add_text("abc");
  EXPECT_THAT(syncs, Contains("0 with 0"));
  EXPECT_EQ(syncs.back(), "blobs with 1");
}

TEST_F(Syncing, ABatchWaitsForTheDiskTwiceHoweverLargeItIs) {
  store.add_text("first");
  watch("blobs");
  BlobBatch batch(store);
  std::string hash;
  for (int number = 0; number < 100; ++number) hash = batch.add_text(std::to_string(number % 50));
  EXPECT_FALSE(store.has_blob(hash));
  batch.commit();
  EXPECT_EQ(syncs, (Strings{"everything with 1", "blobs with 51"}));
  EXPECT_EQ(read_file(store.blob(hash)), "49");
}

TEST_F(Syncing, ALayerIsSyncedBeforeItIsNamedAndItsFolderAfter) {
  watch("layers");
  store.layer("small", [](const fs::path& layer) { tests::shell(layer, "mkdir usr; echo x >usr/file"); });
  EXPECT_THAT(syncs, testing::IsSupersetOf({"file with 0", "usr with 0", "layer with 0", "answers with 0"}));
  EXPECT_EQ(syncs.back(), "layers with 1");
  store.layer("large", [](const fs::path& layer) { tests::shell(layer, "touch $(seq 100)"); });
  EXPECT_THAT(syncs, Contains("everything with 1"));
  EXPECT_EQ(syncs.back(), "layers with 2");
}

TEST_F(Syncing, WhatIsThereAlreadyCostsNoSync) {
  const auto use = [&] {
    store.add_text("abc");
    store.layer("recipe", [](const fs::path&) {});
    store.client_cache("apt");
    store.scratch();
  };
  use();
  watch("blobs");
  use();
  EXPECT_THAT(syncs, testing::IsEmpty());
}

}  // namespace
}  // namespace reprobox::images

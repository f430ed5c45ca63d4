#include <set>

#include <thread>

#include "fixture.hpp"

namespace reprobox::sandbox {
namespace {

std::set<std::string> names_under(const fs::path& folder) {
  std::set<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    names.insert(entry.path().lexically_relative(folder));
  }
  return names;
}

TEST_F(Sandbox, AScriptCanRemoveAndRemakeAFolderOfItsImage) {
  write_file(folder("layer") / "work/build/deep/a.o", "");
  spec.layers.push_back(folder("layer"));
  EXPECT_EQ(output("rm -rf build; ls; mkdir build; ls build"), "");
  spec.writes_to_disk = true;
  EXPECT_EQ(output("ls build; rm -rf build; mkdir build; ls build"), "deep\n");
}

TEST_F(Sandbox, WritesVanishWithTheTrial) {
  const auto before = names_under(spec.layers[0]);
  output("echo a >/work/a; echo b >/tmp/b; echo c >/dev/shm/c; rm /bin/sh");
  EXPECT_EQ(output("find /work /tmp /dev/shm -type f"), "");
  EXPECT_EQ(names_under(spec.layers[0]), before);
}

TEST_F(Sandbox, StacksHundredsOfLayersWithLongOddNames) {
  for (int index = 0; index < 497; ++index) {
    const fs::path layer = folder(fmt::format("{}a,b:c é{}", std::string(150, 'x'), index));
    write_file(layer / "top", std::to_string(index), 0644, Durability::cache);
    write_file(layer / "all" / std::to_string(index), "", 0644, Durability::cache);
    spec.layers.push_back(layer);
  }
  EXPECT_EQ(output("cat /top; echo; ls /all | wc -l"), "496\n497\n");
  spec.layers.push_back(spec.layers[1]);
  EXPECT_EQ(output("cat /top"), "0");
  spec.layers.push_back(folder("one too many"));
  EXPECT_THAT(run("true").error, HasSubstr("499 layers"));
}

TEST_F(Sandbox, AKeptLayerHoldsTheWritesAndNothingElse) {
  write_file(folder("data") / "file", "data\n");
  spec.mounts = {{folder("data"), "/mnt/deep/data"}, {folder("data") / "file", "/one"}};
  spec.network = true;
  spec.keep_writes_in = folder("kept/layer");
  output("mkdir /opt; cat /mnt/deep/data/file /one >/opt/made");
  EXPECT_THAT(names_under(folder("kept")), testing::ElementsAre("layer", "layer/opt", "layer/opt/made"));
  EXPECT_EQ(read_file(folder("kept/layer") / "opt/made"), "data\ndata\n");
}

TEST_F(Sandbox, AKeptLayerRemembersRemovalsAndHidesNoNeighbour) {
  write_file(fs::path(spec.layers[0]) / "old/file", "");
  write_file(fs::path(spec.layers[0]) / "gone", "");
  spec.keep_writes_in = folder("kept");
  output("rm -r /old /gone; mkdir /old /opt; touch /opt/mine /tmp/left");
  spec.keep_writes_in.reset();
  write_file(folder("neighbour") / "opt/theirs", "");
  spec.layers.insert(spec.layers.end(), {folder("neighbour"), folder("kept")});
  EXPECT_EQ(output("test ! -e /gone; find /old /opt /tmp -type f | sort"), "/opt/mine\n/opt/theirs\n/tmp/left\n");
}

TEST_F(Sandbox, InstallersBelieveThatTheyChangeOwners) {
  const std::string install = "mkdir -m 555 /d; touch /d/f; chown 12:34 /d/f; mknod /d/null c 1 3; test ! -e /d/null";
  EXPECT_EQ(run(install).kind, Kind::fail);
  spec.installing = true;
  output(install + "; mkfifo /d/fifo; test -p /d/fifo");
}

TEST_F(Sandbox, TheHostCanBeTheLowestLayerAndIsNeverWritten) {
  const fs::path file = folder("host") / "file";
  write_file(file, "host\n");
  write_file(folder("layer") / "etc/added", "layer\n");
  spec.host_root = true;
  spec.layers = {folder("layer")};
  spec.placements = {{Placement::Kind::text, "/usr/lib/placed", "placed\n"}};
  EXPECT_EQ(
      output(fmt::format("cat {0} /etc/added /usr/lib/placed; echo inside >{0}; cat {0}; ls /run", file.native())),
      "host\nlayer\nplaced\ninside\n");
  EXPECT_EQ(read_file(file), "host\n");
  EXPECT_FALSE(fs::exists("/usr/lib/placed"));
}

TEST_F(Sandbox, TheHostsFilesMayComeAndGoMeanwhile) {
  spec.host_root = true;
  spec.layers.clear();
  const fs::path busy = folder("busy");
  const std::jthread other_program([&](const std::stop_token& stop) {
    for (unsigned count = 0; !stop.stop_requested(); ++count) {
      write_file(busy / std::to_string(count % 40), std::string(count % 2 * 100'000, 'x'), 0644, Durability::cache);
      fs::remove(busy / std::to_string((count + 20) % 40));
    }
  });
  for (int trial = 0; trial < 10; ++trial) {
    // The folders above a new layer are copied file by file.
    spec.keep_writes_in = folder(fmt::format("busy/layer{}", trial));
    EXPECT_EQ(run("true").error, "");
  }
}

TEST_F(Sandbox, ALayerCanBeKeptOnTopOfTheHost) {
  spec.host_root = true;
  spec.layers.clear();
  spec.keep_writes_in = folder("kept");
  output("echo a >/etc/reprobox-a; mkdir /reprobox-b; echo b >/reprobox-b/b; echo c >/tmp/reprobox-c");
  spec.keep_writes_in.reset();
  spec.layers = {folder("kept")};
  EXPECT_EQ(output("cat /etc/reprobox-a /reprobox-b/b /tmp/reprobox-c"), "a\nb\nc\n");
  EXPECT_FALSE(fs::exists("/etc/reprobox-a"));
}

TEST_F(Sandbox, ALayerMadeOnTheHostCostsNoMountForEachOfItsNeighbours) {
  spec.host_root = true;
  spec.layers.clear();
  for (int i = 0; i < 10; ++i) write_file(folder(fmt::format("store/neighbour{}", i)) / "file", "beside\n");
  spec.keep_writes_in = folder("draft");
  output("echo kept >/etc/reprobox-a");
  spec.keep_writes_in.reset();
  fs::rename(folder("draft"), folder("store") / "kept");
  spec.layers = {folder("store") / "kept"};
  EXPECT_EQ(output(fmt::format("cat /etc/reprobox-a {}/neighbour3/file; grep neighbour /proc/mounts || true",
                               folder("store").native())),
            "kept\nbeside\n");
}

TEST_F(Sandbox, AMissingLayerIsNamed) {
  spec.layers.push_back(scratch.path() / "lost");
  const Outcome outcome = run("true");
  EXPECT_EQ(outcome.kind, Kind::error);
  EXPECT_THAT(outcome.error, HasSubstr("lost is missing"));
}

}  // namespace
}  // namespace reprobox::sandbox

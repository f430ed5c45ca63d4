// What is said of a machine before any guest runs.
#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class MachineInput : public ProgramTest {
 protected:
  std::string complaint(const std::string& keys, Strings options = {}) const {
    write_manifest("script: 'true'\n" + keys);
    options.insert(options.begin(), {"run", "manifest.yaml"});
    const Ran ran = reprobox(options);
    EXPECT_EQ(ran.status, 2) << keys << ran;
    return ran.err;
  }

  // A package in the shape of a kernel's, whose image is no program.
  void write_false_kernel() const {
    fs::create_directories(folder() / "tree/DEBIAN");
    fs::create_directories(folder() / "tree/boot");
    fs::permissions(folder() / "tree/DEBIAN", static_cast<fs::perms>(0755));
    write("tree/DEBIAN/control", "Package: linux-image-mine\nVersion: 1\nArchitecture: amd64\n");
    write("tree/boot/vmlinuz-1", "not a kernel");
    ASSERT_EQ(images::call({.command = {"dpkg-deb", "--build", "tree", "mine.deb"}, .folder = folder()}).status, 0);
  }
};

TEST_F(MachineInput, MistakesHaveTheirLineAndRemedy) {
  EXPECT_THAT(complaint("machine: {kernel: '6.1'}"), AllOf(HasSubstr("manifest.yaml:3"), HasSubstr("debian:12 (6.1)")));
  EXPECT_THAT(complaint("machine: {page_size: 8K}"), HasSubstr("16K"));
  EXPECT_THAT(complaint("machine: {memory: 512}"), HasSubstr("512M"));
  EXPECT_THAT(complaint("machine: {cores: 0}"), HasSubstr("from 1"));
  EXPECT_THAT(complaint("machine: {kernel: absent.deb}"), HasSubstr("absent.deb"));
  EXPECT_THAT(complaint("machine: {sysctl: {../x: 1}}"), HasSubstr("not the name of a sysctl"));
}

TEST_F(MachineInput, WhatDoesNotExistListsWhatDoes) {
  if (const auto obstacle = obstacle_to_guests()) GTEST_SKIP() << *obstacle;
  EXPECT_THAT(complaint("machine: {page_size: 16K}"), AllOf(HasSubstr("no kernel with 16K pages"), HasSubstr("arm64")));
  EXPECT_THAT(complaint("machine: {kernel: linux-image-6.1.0-999-amd64}"),
              AllOf(HasSubstr("serves no kernel"), HasSubstr("debian:bookworm has linux-image-6.")));
}

TEST_F(MachineInput, WhatAGuestCannotHaveIsRefused) {
  EXPECT_THAT(complaint("network: true", {"--in", "vm", "--allow", "network"}), HasSubstr("no network"));
  EXPECT_THAT(complaint("mounts: {/data: {host: ., write: true}}", {"--in", "vm", "--allow", "mounts"}),
              HasSubstr("cannot write to the mount"));
  EXPECT_THAT(complaint("", {"--in", "box"}), HasSubstr("vm"));
  const Ran ran = reprobox({"bisect", "--in", "vm", "--", "touch", "ran"});
  EXPECT_EQ(ran.status, 2) << ran;
  EXPECT_THAT(ran.err, HasSubstr("reprobox capture"));
}

TEST_F(MachineInput, EachSettingIsADeltaUnlessItIsTheDefault) {
  write_manifest(
      "script: 'true'\nMachine: {Kernel: 'Debian:13', memory: 2048M, cores: 4, sysctl: {vm/swappiness: 10}}\n"
      "baseline: {machine: null}");
  const Ran ran = reprobox({"diff", "manifest.yaml", "--json"});
  const Json document = ran.json();
  Strings ids;
  for (const Json& delta : document.at("deltas")) ids.push_back(delta.at("id"));
  EXPECT_THAT(ids, testing::UnorderedElementsAre("machine:kernel", "machine:cores", "sysctl:vm.swappiness")) << ran;
}

TEST_F(MachineInput, AGuestThatDoesNotBootIsOurErrorAndItsKernelTravels) {
  if (const auto obstacle = obstacle_to_guests()) GTEST_SKIP() << *obstacle;
  write_false_kernel();
  write_manifest("script: 'true'\nmachine: {kernel: mine.deb}");
  const Ran packed = reprobox({"pack", "manifest.yaml", "-o", "bug.tar.gz"});
  ASSERT_EQ(packed.status, 0) << packed;
  EXPECT_THAT(packed.out + packed.err, HasSubstr("mine.deb"));
  fs::remove(folder() / "mine.deb");
  const Ran ran = reprobox({"run", "bug.tar.gz", "--json"});
  EXPECT_EQ(ran.status, 125) << ran;
  EXPECT_EQ(ran.json()["outcome"]["kind"], "error");
  EXPECT_THAT(ran.err, AllOf(HasSubstr("the virtual machine cannot"), HasSubstr("Its console:")));
}

TEST_F(MachineInput, TheLockPinsTheKernelByItsHash) {
  if (const auto obstacle = obstacle_to_guests()) GTEST_SKIP() << *obstacle;
  write_manifest("script: 'true'\nmachine: {}");
  const Json packages =
      reprobox({"lock", "manifest.yaml", "--json"}).json()["lock"]["kernels"]["debian:bookworm amd64 4K"];
  ASSERT_EQ(packages.size(), 2U);
  EXPECT_THAT(packages[1].value("name", ""), testing::StartsWith("linux-image-6.1."));
  EXPECT_EQ(packages[1].value("sha256", "").size(), 64U);
}

}  // namespace
}  // namespace reprobox::tests

#include "runner/intake/capture/machine.hpp"

#include "runner/intake/capture/guess.hpp"
#include "runner/intake/capture/packages.hpp"
#include "scene.hpp"

namespace reprobox::capture {
namespace {

using testing::Contains;
using testing::HasSubstr;
using Shell = Scene;

TEST(OsRelease, NamesTheReleaseOrWhatItIsMadeFrom) {
  EXPECT_EQ(read_os_release("\xEF\xBB\xBFID=ubuntu\r\nVERSION_CODENAME=\"jammy\"\r\n").os, "ubuntu:jammy");
  const System mint = read_os_release("ID=linuxmint\nVERSION_CODENAME=wilma\nUBUNTU_CODENAME=noble\n");
  EXPECT_EQ(mint.os, "ubuntu:noble");
  EXPECT_FALSE(mint.exact);
  EXPECT_TRUE(read_os_release("ID=debian\nVERSION_ID=\"13\"\n").exact);
  EXPECT_EQ(read_os_release("ID=raspbian\nID_LIKE=debian\nVERSION_CODENAME=bullseye\n").os, "debian:bullseye");
  const System fedora = read_os_release("ID=fedora\nVERSION_ID=40\nPRETTY_NAME='Fedora Linux 40'\n");
  EXPECT_EQ(fedora.os, "debian:bookworm");
  EXPECT_FALSE(fedora.exact);
  EXPECT_EQ(fedora.name, "Fedora Linux 40");
}

TEST(CpuModel, IsEmulatedOnlyWhereItsAgeMayMatter) {
  const auto model = [](const char* flags, bool illegal) {
    return cpu_model({.arch = "amd64", .cpu_flags = flags}, illegal);
  };
  EXPECT_EQ(model("ssse3 sse4_2", false), "Nehalem");
  EXPECT_EQ(model("sse4_2 avx avx2", false), "");
  EXPECT_EQ(model("sse4_2 avx avx2", true), "Haswell");
  EXPECT_EQ(model("avx2 avx512f", true), "");
}

TEST_F(Shell, VariablesAreTakenWithoutTheSessions) {
  seen_.invocation.variables = {{"OMP_NUM_THREADS", "4"}, {"EMPTY", ""},     {"SSH_AUTH_SOCK", "/tmp/a"},
                                {"SHLVL", "2"},           {"USER", "alice"}, {"PATH", "/usr/bin"},
                                {"LANG", "C.UTF-8"}};
  const Draft taken = draft();
  EXPECT_EQ(taken.document["env"],
            Json({{"OMP_NUM_THREADS", "4"}, {"EMPTY", ""}, {"USER", "user"}, {"HOME", nullptr}}));
  EXPECT_THAT(taken.withheld, Contains(HasSubstr("SSH_AUTH_SOCK")));
}

TEST_F(Shell, PathKeepsTheFoldersThatGaveAProgram) {
  seen_.invocation.variables["PATH"] = at("idle") + ":" + at("bin") + "/:/usr/bin";
  seen_.activity.programs = {at("bin/tool")};
  EXPECT_EQ(draft().document["env"]["PATH"], "/root/bin/:/usr/bin:/usr/local/bin");
}

TEST_F(Shell, OutcomeBecomesTheExpectation) {
  EXPECT_FALSE(draft().document.contains("expect"));
  seen_.outcome = {.kind = sandbox::Kind::crash, .signal = "SIGBUS", .duration = Seconds(20)};
  EXPECT_EQ(draft().document["expect"], Json({{"signal", "SIGBUS"}}));
  EXPECT_EQ(draft().document["timeout"], "100s");
  seen_.outcome = {.kind = sandbox::Kind::timeout};
  EXPECT_EQ(draft().document["expect"], Json({{"timeout", true}}));
}

TEST_F(Shell, NamesWhatCannotBeCarried) {
  seen_.activity.used = {"/dev/nvidia0", "/dev/null", "/dev/kvm"};
  seen_.activity.network = true;
  EXPECT_THAT(draft().not_carried, testing::ElementsAre("the GPU (/dev/nvidia0)", "the devices /dev/kvm",
                                                        HasSubstr("the network"), HasSubstr("the kernel")));
}

TEST_F(Shell, WithoutATraceFilesAreFoundByTheirNames) {
  put("project/t.py", "import helper\nfrom pkg.part import x\nopen('data.csv')\n");
  for (const char* name : {"helper.py", "pkg/__init__.py", "pkg/part.py", "data.csv", "unrelated.py", "plugin.so"})
    put(std::string("project/") + name);
  put("logs/loader.7", "         7:\tcalling init: ./plugin.so\n         7:\t\n         7:\tinitialize program: sh\n");
  seen_.invocation.command = {"python3", "t.py"};
  const sandbox::Activity guessed = guess_activity(seen_.invocation, at("logs"));
  EXPECT_THAT(guessed.used,
              testing::IsSupersetOf({at("project/t.py"), at("project/helper.py"), at("project/pkg/__init__.py"),
                                     at("project/pkg/part.py"), at("project/data.csv"), at("project/plugin.so")}));
  EXPECT_THAT(guessed.used, testing::Not(Contains(at("project/unrelated.py"))));
  EXPECT_THAT(guessed.programs, Contains(testing::EndsWith("/sh")));
}

}  // namespace
}  // namespace reprobox::capture

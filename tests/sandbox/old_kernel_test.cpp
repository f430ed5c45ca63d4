// Linux 6.1 has no user attributes on tmpfs, and its Landlock does not see truncation. No newer kernel can stage that,
// so the tests that it affects are run once more in the real one.
#include <sys/auxv.h>
#include <unistd.h>

#include "fixture.hpp"

namespace reprobox::sandbox {
namespace {

// apt may need the user's proxy.
Strings own_variables() {
  Strings variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  return variables;
}

TEST_F(Sandbox, WorksInDebian12sKernel) {
  if (::getauxval(AT_BASE) != 0) GTEST_SKIP() << "the guest has no libraries, and this build is not static";
  if (host_arch() != "amd64" || !contains(read_file("/etc/os-release"), "VERSION_CODENAME=bookworm")) {
    GTEST_SKIP() << "only Debian 12's apt has that kernel, and the guest is amd64";
  }
  for (const char* program : {"qemu-system-x86_64", "cpio", "apt-get"}) {
    if (!tests::have_program(program)) GTEST_SKIP() << program << " is not installed";
  }
  const std::string filter =
      "--gtest_filter=*.AScriptCanRemoveAndRemakeAFolderOfItsImage:*.TheHostCanBeTheLowestLayerAndIsNeverWritten:"
      "*.WritesInTheFolderWorkAndVanish/*:*.NoKindOfWriteReachesOtherFiles/*:*.NestedMountsAreShownAndKept/plain_user:"
      "*.TheUsualPlacesCanBeWritten/plain_user";
  const Outcome outcome = launcher.run({.command = {"sh", tests::source_folder() / "tests/sandbox/in_old_kernel.sh",
                                                    tests::lasting_home() / "old-kernel",
                                                    fs::read_symlink("/proc/self/exe"), filter, "--gtest_color=no"},
                                        .variables = own_variables(),
                                        .folder = "/",
                                        .timeout = Seconds(1000),
                                        .mode = Mode::in_place});
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("Linux 6.1."), HasSubstr("[  PASSED  ] 14 tests"), HasSubstr("Exit status 0")))
      << outcome.err;
}

}  // namespace
}  // namespace reprobox::sandbox

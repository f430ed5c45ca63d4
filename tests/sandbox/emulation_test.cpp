#include "fixture.hpp"
#include "sandbox/emulate/cpu_probe.hpp"

namespace reprobox::sandbox {
namespace {

class Emulated : public Sandbox {
 protected:
  void SetUp() override {
    if (host_arch() != "amd64") GTEST_SKIP() << "these tests use x86 instructions";
    if (!tests::have_program("qemu-x86_64-static")) GTEST_SKIP() << "QEMU is not installed";
  }

  // The amd64 probe with vpaddd ymm0, ymm0, ymm0 in place of its first five bytes of code.
  void add_avx2_program() {
    std::string program = cpu_probe(architecture_named("amd64")).value();
    program.replace(120, 5, "\xc5\xfd\xfe\xc0\x90");
    spec.placements.push_back({Placement::Kind::text, "/bin/avx2", program, 0755});
  }
};

TEST_F(Emulated, ACpuModelHoldsForTheWholeProcessTree) {
  add_avx2_program();
  spec.placements.push_back({Placement::Kind::text, "/bin/script", "#!/bin/sh\n/bin/avx2\nexit $?\n", 0755});
  const std::string script =
      "for way in avx2 'env -i /bin/avx2' script 'env QEMU_CPU=max /bin/avx2'; do"
      "  $way >/dev/null && echo 0 || echo $?; "
      "done";
  spec.cpu = "Nehalem";
  EXPECT_EQ(output(script), "132\n132\n132\n132\n");
  spec.cpu = "Haswell";
  EXPECT_EQ(output(script), "0\n0\n0\n0\n");
}

TEST_F(Emulated, ACrashKeepsItsSignal) {
  add_avx2_program();
  spec.cpu = "Nehalem";
  EXPECT_EQ(run("exec avx2").signal, "SIGILL");
  spec.watch = Watch::crashes;
  EXPECT_EQ(run("avx2; true").signal, "SIGILL");
}

TEST_F(Emulated, ArgumentsArriveUnchangedAndQemuSaysNothing) {
  spec.cpu = "Haswell";
  const Outcome outcome = run("/bin/sh -c 'printf [%s] \"$0\" \"$@\"' -cpu '' 'a b'");
  EXPECT_EQ(outcome.out, "[-cpu][][a b]");
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Emulated, CpuinfoAgreesWithTheModel) {
  spec.cpu = "Nehalem";
  EXPECT_THAT(output("cat /proc/cpuinfo"),
              testing::AllOf(HasSubstr("GenuineIntel"), HasSubstr("cpu family\t: 6\nmodel\t\t: 26\n"),
                             HasSubstr("Nehalem"), HasSubstr(" sse4_2 "), Not(HasSubstr(" avx"))));
  spec.cpu = "Haswell, -avx2";
  EXPECT_THAT(output("cat /proc/cpuinfo"),
              testing::AllOf(HasSubstr(" avx "), HasSubstr(" bmi2 "), HasSubstr(" lm "), Not(HasSubstr("avx2"))));
}

TEST_F(Emulated, AFeatureThatQemuLacksIsReported) {
  spec.cpu = "Skylake-Server";
  const Outcome outcome = run("cat /proc/cpuinfo");
  EXPECT_THAT(outcome.out, Not(HasSubstr("avx512")));
  EXPECT_THAT(sentences(outcome.missing), testing::Contains(HasSubstr("AVX-512")));
}

TEST_F(Emulated, AnotherArchitectureRunsWithItsOwnCpuinfo) {
  spec.placements = {{Placement::Kind::text, "/arm", cpu_probe(architecture_named("arm64")).value(), 0755}};
  spec.arch = "arm64";
  EXPECT_THAT(output("env -i /arm >/dev/null; cat /proc/cpuinfo"),
              testing::AllOf(HasSubstr("Features\t: fp asimd "), HasSubstr("atomics"), HasSubstr("part\t: 0xd0c")));
  spec.cpu = "cortex-a53";
  EXPECT_THAT(output("cat /proc/cpuinfo"), testing::AllOf(HasSubstr("0xd03"), Not(HasSubstr("atomics"))));
}

TEST_F(Emulated, TheStackIsAsLargeAsWithoutQemu) {
  for (const char* cpu : {"", "Haswell"}) {
    spec.cpu = cpu;
    spec.limits = {};
    EXPECT_EQ(run("exec attempt stack 20").signal, "SIGSEGV") << cpu;
    spec.limits.stack = 2 * mebibyte;
    EXPECT_EQ(run("exec attempt stack 4").signal, "SIGSEGV") << cpu;
    spec.limits.stack = unlimited;
    EXPECT_EQ(attempt("stack 20"), "ok") << cpu;
  }
}

TEST_F(Emulated, UlimitHoldsOrIsSaidNotTo) {
  spec.cpu = "Nehalem";
  const auto names_the_cpu = Contains(testing::Field(&Missing::setting, Setting::cpu));
  EXPECT_THAT(run("ulimit -s unlimited").missing, names_the_cpu);  // busybox is its shell
  EXPECT_THAT(run("ulimit -s; ulimit -n 50").missing, Not(names_the_cpu));
  spec.host_root = true;
  spec.layers.clear();
  add_avx2_program();
  spec.placements.push_back({Placement::Kind::copy, "/bin/attempt", scratch.path() / "root/bin/attempt", 0755});
  const Outcome outcome =
      run("(ulimit -s unlimited; attempt stack 20); bash -c 'ulimit -s 30000; attempt stack 20'; "
          "(ulimit -s 2000; attempt stack 4) || echo $?; avx2 || echo $?");
  EXPECT_EQ(outcome.out, "ok\nok\n139\n132\n") << outcome.error << outcome.err;
  EXPECT_THAT(outcome.missing, Not(names_the_cpu));
}

TEST_F(Emulated, AMissingOrOldQemuIsUnsupported) {
  // The real one, with an older version and without the model.
  std::string qemu = replace_all(read_file(find_qemu(architecture_named("arm64"))), "neoverse-n1", "neoverse-xx");
  const std::string_view before_version = "qemu-aarch64 version ";
  qemu.replace(qemu.find(before_version) + before_version.size(), 4, "6.2.");
  const tests::ScopedVariable path("PATH", folder("programs"));
  spec.arch = "arm64";
  EXPECT_THROW(require_started(run("true")), Unsupported);
  write_file(folder("programs") / "qemu-aarch64-static", qemu, 0755, Durability::cache);
  const Outcome outcome = run("true");
  EXPECT_TRUE(outcome.unsupported);
  EXPECT_THAT(outcome.error, AllOf(HasSubstr("needs QEMU 7.2 or newer"), HasSubstr("is 6.2")));
}

TEST_F(Emulated, TheScriptCannotTurnEmulationOff) {
  spec.cpu = "Nehalem";
  EXPECT_THAT(run("echo -1 >/dev/.emulator/rules/status").err, HasSubstr("Read-only"));
  EXPECT_THAT(run("rm /dev/.emulator/qemu").err, HasSubstr("Read-only"));
}

TEST_F(Emulated, AWrongModelOrArchitectureIsNamed) {
  spec.cpu = "nehalem";
  const Outcome outcome = run("true");
  EXPECT_EQ(outcome.kind, Kind::error);
  EXPECT_THAT(outcome.error, HasSubstr("no amd64 CPU 'nehalem'"));
  EXPECT_FALSE(outcome.unsupported);
  EXPECT_THAT(outcome.remedy, HasSubstr("Did you mean Nehalem?"));
  spec.cpu = "Haswell,-avx9";
  EXPECT_THAT(run("true").error, HasSubstr("avx9"));
  spec.cpu = "Haswell;reboot";
  EXPECT_THAT(run("true").error, HasSubstr("is not a CPU model"));
  spec.arch = "vax";
  EXPECT_THAT(run("true").remedy, HasSubstr("arm64"));
}

}  // namespace
}  // namespace reprobox::sandbox

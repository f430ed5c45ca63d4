#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

class CaptureCommand : public ProgramTest {
 protected:
  void SetUp() override {
    if (!fs::exists("/etc/debian_version") || !contains(read_file("/etc/os-release"), "\nID=debian")) {
      GTEST_SKIP() << "a capture is replayed on this machine's own OS, and the tests use only Debian";
    }
  }

  // In the script, `capture` runs the command under test, behind $WRAPPER if that is set.
  Ran in_shell(const std::string& script) const {
    images::Call call = call_of({});
    call.command = {"sh", "-ec", "PATH=/usr/bin:/bin; capture() { $WRAPPER \"$0\" capture \"$@\"; }\n" + script,
                    program()};
    return {images::call(call)};
  }

  void build_tcmalloc_case() const {
    const Ran built =
        in_shell(fmt::format("cp {}/*.c* .; gcc -O1 -g host.c -o host\n"
                             "g++ -O1 -g -shared -fPIC -static-libgcc plugin.cpp -o plugin.so",
                             shell_word((source_folder() / "manifests/tcmalloc-unwind").native())));
    ASSERT_EQ(built.status, 0) << built;
  }

  std::string manifest() const { return read_file(folder() / "bug.yaml"); }
  Json replayed() const { return reprobox({"run", "bug.yaml", "--no-bisect", "--json"}).json().at("outcome"); }

  const std::string crash_ = " -- env LD_PRELOAD=libtcmalloc.so.4 ./host ./plugin.so";
};

TEST_F(CaptureCommand, WhatAFailingRunNeverReachedIsNoCause) {
  write("job.sh", "[ \"$WORKERS\" != four ] || { echo 'job: not a number (line 3)' >&2; exit 1; }\ncat data.csv\n");
  write("data.csv", "1,2\n");
  const Ran captured =
      in_shell("capture -o good.yaml -- sh job.sh\nexport WORKERS=four; capture -o bug.yaml -- sh job.sh");
  ASSERT_EQ(captured.status, 0) << captured;
  EXPECT_THAT(captured.out, HasSubstr("would have used after it failed"));
  EXPECT_THAT(manifest(), HasSubstr("output: not a number"));
  EXPECT_EQ(cause_ids(reprobox({"bisect", "good.yaml", "bug.yaml", "--json"}).json()),
            std::vector<Strings>{{"env:WORKERS"}});
  EXPECT_THAT(reprobox({"bisect", "good.yaml", "bug.yaml"}).out, HasSubstr("because /work/data.csv is absent"));
  EXPECT_THAT(reprobox({"run", "bug.yaml"}).out, HasSubstr("cat: data.csv: No such file"));
}

TEST_F(CaptureCommand, KeepsTheShapeOfThePathButNotItsNames) {
  write("Client Name/app/job.sh", "test -f $PWD/job.sh\n");
  const Ran captured = in_shell("out=$PWD; cd 'Client Name/app'; capture -o \"$out/bug.yaml\" -- sh job.sh");
  ASSERT_EQ(captured.status, 0) << captured;
  EXPECT_THAT(manifest(), HasSubstr("/xxxxxx xxxx/xxx"));
  EXPECT_EQ(cause_ids(reprobox({"bisect", "bug.yaml", "--json"}).json()), std::vector<Strings>{{"system:workdir"}});
}

TEST_F(CaptureCommand, WritesAManifestThatAbortsAlsoWhereNamespacesAreRefused) {
  build_tcmalloc_case();
  write("refuse", "echo 0 >/proc/sys/user/max_user_namespaces; exec \"$@\"");
  const Ran ran = in_shell("WRAPPER='unshare -Ur sh -e refuse'; capture -o bug.yaml" + crash_);
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(ran.out, HasSubstr("abort < _Unwind_Resume (plugin.so) < walk (plugin.cpp:"));
  EXPECT_THAT(ran.out, Not(HasSubstr("Unchecked")));
  EXPECT_THAT(manifest(), HasSubstr("- libgoogle-perftools4"));
  EXPECT_FALSE(fs::exists(folder() / "bug.files/work/plugin.cpp"));
  EXPECT_EQ(replayed()["signal"], "SIGABRT");
}

TEST_F(CaptureCommand, StillWritesOneWherePtraceIsRefused) {
  build_tcmalloc_case();
  write("refuse.c", R"(#include <errno.h>
    #include <seccomp.h>
    #include <unistd.h>
    int main(int count, char** words) {
      scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
      seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(ptrace), 0);
      return seccomp_load(filter) || execv(words[1], words + 1);
    })");
  variables["ASAN_OPTIONS"] = "detect_leaks=0";  // in a sanitizer build, the leak check itself needs ptrace
  const Ran ran = in_shell("gcc refuse.c -lseccomp -o refuse; WRAPPER=./refuse; capture -o bug.yaml" + crash_);
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(ran.out, HasSubstr("ptrace is refused"));
  EXPECT_EQ(replayed()["signal"], "SIGABRT");
}

TEST_F(CaptureCommand, TwiceGivesSidesThatBisect) {
  const Ran ran = in_shell(R"sh(mkdir here there
    echo 'test "$(cat mode)" = fast && test "$(ulimit -n)" = 200 && kill -SEGV $$; true' | tee here/run >there/run
    echo slow >here/mode; echo fast >there/mode
    (cd here; export SPARE=1; capture -o ../good.yaml -- sh run)
    (cd there; ulimit -n 200; capture -o ../bug.yaml -- sh run))sh");
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(cause_ids(reprobox({"bisect", "good.yaml", "bug.yaml", "--json"}).json()),
              testing::ElementsAre(testing::UnorderedElementsAre("file:/work/mode", "limit:nofile")));
}

TEST_F(CaptureCommand, ReplaysAVenvWithItsOwnModules) {
  if (in_shell("python3 -m venv --without-pip venv").status != 0) GTEST_SKIP() << "needs python3-venv";
  write("t.py", "import os, helper, local\nif helper.x + local.y == 3: os.abort()\n");
  write("helper.py", "x = 1\n");
  const Ran ran = in_shell(
      "echo 'y = 2' >$(echo venv/lib/*/site-packages)/local.py; . venv/bin/activate\n"
      "capture -o bug.yaml -- python t.py");
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(manifest(), Not(HasSubstr(folder().native())));
  EXPECT_EQ(replayed()["signal"], "SIGABRT") << manifest();
}

TEST_F(CaptureCommand, HidesSecretsAndKeysEverywhere) {
  write("home/.ssh/config", "Host far-away\n");
  write("big", std::string(5000, 'x'));
  const Ran ran = in_shell(R"(export HOME=$PWD/home MY_TOKEN=tok-81c6f0a2
    capture -o bug.yaml --offline --max-file-size 4K -- sh -c 'cat ~/.ssh/config big >/dev/null; echo $MY_TOKEN >&2; exit 3')");
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(ran.out + ran.err + manifest(), Not(HasSubstr("81c6f0a2")));
  EXPECT_THAT(ran.out, testing::AllOf(HasSubstr("MY_TOKEN"), HasSubstr(".ssh/config"), HasSubstr("/big (")));
  EXPECT_FALSE(fs::exists(folder() / "bug.files"));
}

TEST_F(CaptureCommand, CarriesOnlyTheValuesThatMatterAndItsFurtherRunsDeleteNothing) {
  write("notes.txt", "mine");
  write("job.sh", "rm -f ./\"$OUT\"/notes.txt; echo \"$ANYTHING\"; test -z \"$MODE\"\n");
  const Ran ran = in_shell("export OUT=build MODE=strict ANYTHING=madeUp1; capture -o bug.yaml --offline -- sh job.sh");
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(manifest(), testing::AllOf(HasSubstr("MODE: strict"), HasSubstr(" ANYTHING "), Not(HasSubstr(" OUT:"))));
  EXPECT_THAT(ran.out + ran.err + manifest(), Not(HasSubstr("madeUp1")));
  EXPECT_TRUE(fs::exists(folder() / "notes.txt"));
}

TEST_F(CaptureCommand, AsksOnATerminalBeforeALargeFile) {
  if (!have_program("script")) GTEST_SKIP() << "needs script, for a terminal";
  const Ran ran = in_shell(R"(truncate -s 11M big
    for answer in y n; do echo $answer | script -qec "'$0' capture --offline -o $answer.yaml -- cksum big" /dev/null; done)");
  EXPECT_THAT(ran.out, HasSubstr("big (11.0 MiB)? [y/N]")) << ran;
  EXPECT_TRUE(fs::exists(folder() / "y.files/work/big"));
  EXPECT_FALSE(fs::exists(folder() / "n.files/work/big"));
}

TEST_F(CaptureCommand, RecordsAHang) {
  const Json captured = in_shell("capture -o bug.yaml --offline --json --timeout 0.5s -- sleep 60").json();
  EXPECT_EQ(captured["manifest"]["expect"], Json({{"timeout", true}}));
  EXPECT_THAT(manifest(), HasSubstr("- coreutils="));
}

TEST_F(CaptureCommand, RefusesBadUsageBeforeRunningAnything) {
  write("bug.yaml", "mine");
  for (const std::string words : {"-o bug.yaml", "", "-o -", "-o new.yaml --max-file-size lots"}) {
    EXPECT_EQ(in_shell("capture " + words + " -- touch ran").status, 2) << words;
  }
  EXPECT_EQ(in_shell("capture -o new.yaml").status, 2);
  EXPECT_THAT(in_shell("capture -o new.yaml -- 'touch ran'").err, HasSubstr("sh -c"));
  EXPECT_FALSE(fs::exists(folder() / "ran"));
  EXPECT_EQ(manifest(), "mine");
  EXPECT_EQ(in_shell("capture -o bug.yaml --force --offline -- true").status, 0);
  EXPECT_THAT(manifest(), HasSubstr("command: [\"true\"]"));
}

}  // namespace
}  // namespace reprobox::tests

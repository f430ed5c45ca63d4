// What report, pack and export hand on, and what they cost. Every secret here is made up.
#include <csignal>

#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class HandedOn : public ProgramTest {
 protected:
  Ran succeeding(const Strings& arguments) {
    const Ran ran = reprobox(arguments);
    EXPECT_EQ(ran.status, 0) << ran;
    return ran;
  }
  // In the script, "$0" is reprobox.
  Ran in_shell(const std::string& script) const {
    images::Call call = call_of({});
    call.command = {"sh", "-ec", script, program()};
    return {images::call(call)};
  }
  std::string run_once() { return reprobox({"run", "manifest.yaml", "--no-bisect", "--json"}).json().at("record"); }
  std::string all_shared_text(const std::string& source) {
    succeeding({"report", source, "-o", "out/r.md"});
    succeeding({"report", source, "-o", "out/r.html"});
    succeeding({"export", source, "-o", "out/docker"});
    succeeding({"pack", source, "-o", "b.tar.gz"});
    return in_shell("gunzip <b.tar.gz; find out -type f -exec cat {} +").out;
  }
};

TEST_F(HandedOn, HoldsNoPrivateFileAndNoSecretSetting) {
  write("app/main.txt", "ordinary text");
  write("app/.netrc", "machine x.example.invalid login me password madeUp1\n");
  write("app/.env", "ANYTHING=madeUp2\n");
  write("app/settings.sh", "DB_PASSWORD=madeUp3\n");
  write_manifest(
      "files: [app]\nscript: . app/settings.sh; cat app/.env; echo $DB_PASSWORD; true --token=madeUp4; exit 3");
  const std::string id = run_once();
  EXPECT_THAT(all_shared_text(id), AllOf(Not(HasSubstr("madeUp")), HasSubstr("ordinary text")));
  EXPECT_THAT(succeeding({"pack", id, "-o", "b.tar.gz", "--force"}).out,
              AllOf(HasSubstr("/work/app/.netrc"), HasSubstr("DB_PASSWORD"), HasSubstr("still ends with exit 3")));
  EXPECT_EQ(reprobox({"run", "b.tar.gz", "--no-bisect", "--json"}).json().at("replay").at("matches"), true);
}

TEST_F(HandedOn, WarnsThatAGitHistoryGoesAlong) {
  ASSERT_EQ(in_shell("git init -q app; cd app; echo PASSWORD=madeUp1 >a; git add a").status, 0);
  write_manifest("files: [app]\nscript: exit 1");
  for (const char* command : {"pack", "export"})
    EXPECT_THAT(succeeding({command, "manifest.yaml", "-o", command}).err, HasSubstr("/work/app/.git is included"));
}

TEST_F(HandedOn, NamesTheShellsOtherVariablesWithoutTheirValues) {
  variables.insert({{"MODE", "strict"}, {"ANYTHING", "madeUp1"}, {"PLAIN", "made-up"}});
  const Json record =
      reprobox({"bisect", "--json", "--", "sh", "-c", R"(echo "$ANYTHING $PLAIN"; test -z "$MODE")"}).json();
  for (const Strings& format : {Strings{"report"}, Strings{"report", "--html"}}) {
    Strings command = format;
    command.push_back(record.at("record"));
    EXPECT_THAT(succeeding(command).out,
                AllOf(HasSubstr("strict"), HasSubstr("ANYTHING"), Not(HasSubstr("madeUp")), Not(HasSubstr("made-up"))));
  }
}

TEST_F(HandedOn, SaysWhenHidingBreaksTheBundleAndWhatHelps) {
  write(".env", "BUG=1\n");
  write_manifest("files: [.env]\nscript: . ./.env; test -z \"$BUG\"");
  const std::string id = run_once();
  const Ran broken = succeeding({"pack", id, "-o", "b.tar.gz", "--json"});
  EXPECT_EQ(broken.json().at("reproduces"), false);
  EXPECT_THAT(broken.err, AllOf(HasSubstr("does not reproduce"), HasSubstr("--keep-secret FILE")));
  EXPECT_EQ(succeeding({"pack", id, "-o", "c.tar.gz", "--json", "--no-check"}).json().at("reproduces"), nullptr);
  succeeding({"pack", id, "-o", "kept.tar.gz", "--keep-secret", ".env"});
  EXPECT_EQ(reprobox({"run", "kept.tar.gz", "--no-bisect"}).status, 1);
}

TEST_F(HandedOn, SaysWhenHidingBreaksTheGoodSide) {
  write_manifest(
      "env: {BUG: 1, API_TOKEN: madeUp1}\nbaseline: {env: {BUG: null}}\n"
      "script: test -z \"$BUG\"; test ${#API_TOKEN} = 7");
  const Ran ran = succeeding({"pack", "manifest.yaml", "-o", "b.tar.gz", "--json"});
  EXPECT_EQ(ran.json().at("reproduces"), false);
  EXPECT_THAT(ran.err, HasSubstr("the good side ends with exit 1"));
}

TEST_F(HandedOn, StillRunsWithAWeakPasswordAndHarmlessValues) {
  write_manifest("env: {MAX_TOKENS: 4096, DB_PASSWORD: test}\nscript: test $MAX_TOKENS -gt 0");
  EXPECT_EQ(succeeding({"pack", "manifest.yaml", "-o", "b.tar.gz", "--json"}).json().at("reproduces"), true);
  succeeding({"run", "b.tar.gz"});
}

TEST_F(HandedOn, KeepsNamesThatAreNotUtf8) {
  write("d/caf\xe9.txt", "x\n");
  write("d/caf\xe8.txt", "password = madeUp1\n");
  write_manifest("files: [d]\nscript: cat $(printf 'd/caf\\351.txt d/caf\\350.txt')");
  EXPECT_THAT(all_shared_text(run_once()), Not(HasSubstr("madeUp")));
  succeeding({"run", "b.tar.gz", "--no-bisect"});
}

class LargeFile : public HandedOn {
 protected:
  void SetUp() override {
    variables["REPROBOX_HOME"] = folder() / "store";
    write("manifest.yaml", "os: host\nfiles: [data]\nscript: exit 1\n");
    write("data", "");
  }
};

TEST_F(LargeFile, IsSharedAndOpenedInLessMemoryThanItsSizeAndCompressed) {
  write("peak.py",
        "import resource, subprocess, sys\nsubprocess.run(sys.argv[1:], check=True)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=open('peaks', 'a'))\n");
  write("data", "https://ann:madeUp1@example.invalid/\n");
  fs::resize_file(folder() / "data", 300 * mebibyte);
  const Ran ran = in_shell(R"(measure() { python3 peak.py "$0" "$@" --allow host; }
    export ASAN_OPTIONS=quarantine_size_mb=1
    measure report manifest.yaml; measure pack manifest.yaml --no-check -o b.tar.gz; measure export manifest.yaml -o out
    export REPROBOX_HOME=$PWD/other; measure report b.tar.gz)");
  ASSERT_EQ(ran.status, 0) << ran;
  for (const std::string& peak : split(read_file(folder() / "peaks")))
    EXPECT_LT(parse_number(peak).value() * kibibyte, 200 * mebibyte);
  EXPECT_LT(fs::file_size(folder() / "b.tar.gz"), mebibyte);
  EXPECT_EQ(in_shell("head -c 28 out/image-files/work/data").out, "https://ann:<redact@example.");
}

TEST_F(LargeFile, IsNotUnpackedOntoADiskThatCannotHoldIt) {
  fs::resize_file(folder() / "data", 8 * mebibyte);
  succeeding({"pack", "manifest.yaml", "--allow", "host", "-o", "b.tar.gz"});
  const Ran ran = in_shell(R"(mkdir small; REPROBOX_HOME=$PWD/small/store unshare -Urm sh -c \
    'mount -t tmpfs -o size=4M none small && "$0" show b.tar.gz; echo $?; find small -type f -size +0' "$0")");
  EXPECT_EQ(ran.out, "2\n") << ran;
  EXPECT_THAT(ran.err, HasSubstr("too large for this disk"));
}

// A limit on the size of files ends the process with a signal at a known point, in the middle of the large file.
TEST_F(LargeFile, LeavesNoDraftIfTheCommandIsKilled) {
  ASSERT_EQ(in_shell("head -c 2000000 /dev/urandom >data; mkdir out out/there").status, 0);
  succeeding({"report", "manifest.yaml"});
  for (const char* words : {"pack -o out/b.tar.gz", "export -o out/new", "export -o out/there"}) {
    const Ran ran = in_shell(fmt::format("ulimit -c 0; ulimit -f 1000; \"$0\" {} manifest.yaml --allow host", words));
    EXPECT_EQ(ran.status, 128 + SIGXFSZ) << ran;
  }
  EXPECT_EQ(in_shell("ls -A out; find out -name data -o -name '.*' -o -name run.sh").out, "there\n");
  EXPECT_THAT(read_file(folder() / "out/there/Dockerfile"), Not(HasSubstr("FROM")));
  succeeding({"export", "manifest.yaml", "-o", "out/there", "--force"});
  EXPECT_EQ(read_file(folder() / "out/there/image-files/work/data"), read_file(folder() / "data"));
}

}  // namespace
}  // namespace reprobox::tests

#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

class RunCommand : public ProgramTest {
 protected:
  Json outcome_of(std::string_view manifest) {
    write_manifest(manifest);
    return reprobox({"run", "manifest.yaml", "--json", "--no-bisect"}).json().at("outcome");
  }
};

TEST_F(RunCommand, TellsTheKindsOfOutcomeApart) {
  EXPECT_EQ(outcome_of("script: echo hello")["stdout"], "hello\n");
  EXPECT_EQ(outcome_of("script: exit 139")["kind"], "fail");
  EXPECT_EQ(outcome_of("script: sh -c 'kill -TERM $$'; true")["kind"], "fail");
  EXPECT_EQ(outcome_of("script: kill -SEGV $$")["signal"], "SIGSEGV");
  EXPECT_EQ(outcome_of("script: sleep 30\ntimeout: 200ms")["kind"], "timeout");
  EXPECT_EQ(outcome_of("script: 'true'\nsetup: exit 1")["kind"], "error");
}

TEST_F(RunCommand, SeesACrashThatAScriptTurnsIntoAnExitStatus) {
  const Json outcome = outcome_of("script: sh -c 'kill -BUS $$' 2>/dev/null || exit 1");
  EXPECT_EQ(outcome["kind"], "crash");
  EXPECT_EQ(outcome["signal"], "SIGBUS");
}

TEST_F(RunCommand, AReplayWithAnotherMessageDoesNotMatch) {
  write_manifest("script: echo missing >&2; exit 1");
  Json record = reprobox({"run", "manifest.yaml", "--no-bisect", "--json"}).json();
  EXPECT_EQ(reprobox({"run", record["record"], "--no-bisect", "--json"}).json()["replay"]["matches"], true);
  record["outcome"]["stderr"] = "the real bug\n";
  write("theirs.json", json_text(record));
  EXPECT_EQ(reprobox({"run", "theirs.json", "--no-bisect", "--json"}).json()["replay"]["matches"], false);
}

TEST_F(RunCommand, AReplayThatCrashesElsewhereDoesNotMatch) {
  write_manifest("script: kill -SEGV $$");
  Json record = reprobox({"run", "manifest.yaml", "--no-bisect", "--json"}).json();
  EXPECT_EQ(reprobox({"run", record["record"], "--no-bisect", "--json"}).json()["replay"]["matches"], true);
  record["outcome"]["frames"] = Json::parse(R"([{"function": "parse", "module": "libx.so", "path": "/lib/libx.so"}])");
  write("theirs.json", json_text(record));
  EXPECT_EQ(reprobox({"run", "theirs.json", "--no-bisect", "--json"}).json()["replay"]["matches"], false);
}

TEST_F(RunCommand, ABundleThatWasNeverRunIsShownAsItsManifest) {
  write_manifest("script: echo never run");
  ASSERT_EQ(reprobox({"pack", "manifest.yaml", "-o", "b.tar.gz"}).status, 0);
  EXPECT_THAT(reprobox({"show", "b.tar.gz"}).out, HasSubstr("script: echo never run"));
}

TEST_F(RunCommand, InheritsNoVariables) {
  variables["FROM_THE_SHELL"] = "1";
  EXPECT_EQ(outcome_of("env: {HOME: null, EMPTY: '', N: 3.10}\ncommand: [env]")["stdout"],
            "EMPTY=\nLANG=C.UTF-8\nN=3.10\nPATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\n");
}

TEST_F(RunCommand, PlacesFilesBeforeTheSetupWhichSeesNoVariables) {
  write("data/é b.txt", "copied ");
  EXPECT_EQ(outcome_of(R"(
env: {A: set}
files:
  data: data
  /lib/x.conf: {text: "text ", mode: "600"}
  /etc/debian_version: null
setup: cat data/* /usr/lib/x.conf >made; echo "${A-unset}" >>made
script: cat made; stat -c %a /lib/x.conf; test ! -e /etc/debian_version && echo absent
)")["stdout"],
            "copied text unset\n600\nabsent\n");
}

TEST_F(RunCommand, AppliesLimitsAndSettings) {
  EXPECT_EQ(outcome_of(R"(
limits: {stack: 2M, nofile: 77}
system: {umask: 027, uid: 4242, hostname: builder}
script: echo $(ulimit -s) $(ulimit -n) $(umask) $(id -u) $(uname -n)
)")["stdout"],
            "2048 77 0027 4242 builder\n");
}

TEST_F(RunCommand, ShowsWhyASetupFailed) {
  write_manifest("setup: echo no compiler here >&2; exit 3\nscript: 'true'");
  const Ran ran = reprobox({"run", "manifest.yaml"});
  EXPECT_EQ(ran.status, 125);
  EXPECT_THAT(ran.err, HasSubstr("the setup failed (exit 3):\nno compiler here"));
}

TEST_F(RunCommand, AnUnknownPackageCannotBeBuilt) {
  write_manifest("packages: {apt: [no-such-package-at-all]}\nscript: 'true'");
  const Ran ran = reprobox({"run", "manifest.yaml"});
  EXPECT_EQ(ran.status, 125);
  EXPECT_THAT(ran.err, HasSubstr("no-such-package-at-all"));
}

TEST_F(RunCommand, AsksForEachGrant) {
  write("inner/manifest.yaml", "os: debian:12\nscript: cat /data/a\nmounts: {/data: {host: ../data}}");
  write("data/a", "mounted");
  EXPECT_THAT(reprobox({"run", "inner"}).err, HasSubstr("--allow mounts"));
  EXPECT_THAT(reprobox({"run", "inner", "--allow", "mounts"}).err, HasSubstr("--allow host"));
  EXPECT_THAT(reprobox({"run", "inner", "--allow", "mounts,host"}).out, HasSubstr("| mounted"));
  EXPECT_EQ(reprobox({"show", "inner"}).status, 0);
  write_manifest("network: setup\nscript: 'true'");
  const Ran ran = reprobox({"run", "manifest.yaml"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("--allow network"));
}

TEST_F(RunCommand, CountsFailuresOverRepeats) {
  write("tally/runs", "");
  write_manifest(R"(
mounts: {/tally: {host: tally, write: true}}
script: echo >>/tally/runs; test $(($(wc -l </tally/runs) % 4)) != 0
)");
  const Ran ran = reprobox({"run", "manifest.yaml", "--repeat", "20", "--no-bisect", "--allow", "mounts", "--json"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.json()["repeat"], Json({{"runs", 20}, {"failures", 5}}));
  EXPECT_EQ(ran.json()["outcome"]["kind"], "fail");
}

TEST_F(RunCommand, AScriptsOutputCannotActOnTheTerminal) {
  write_manifest("script: printf '\\033[2J\\302\\233' >&2; exit 1");
  const Ran ran = reprobox({"run", "manifest.yaml"});
  EXPECT_THAT(ran.out, HasSubstr("\\u009b"));
  EXPECT_THAT(ran.out + reprobox({"run", "manifest.yaml", "--json"}).out, Not(testing::ContainsRegex("\x1b|\x9b")));
}

TEST_F(RunCommand, ServesARealGitBisect) {
  if (!have_program("git")) GTEST_SKIP() << "git is not installed";
  write_manifest("files: [program.sh]\nsetup: cp program.sh built.sh\nscript: . ./built.sh\nexpect: {signal: SIGSEGV}");
  images::Call session = call_of({});
  session.command = {"sh", "-ec", R"(
    git init -q; git config user.name test; git config user.email test@example.invalid
    commit() { echo "$2 # $1" >program.sh; git add .; git commit -qm "$1"; }
    commit c0 true; commit c1 true; commit c2 'exit 3'; commit c3 'exit 3'; commit c4 true
    commit culprit 'kill -SEGV $$'; commit c6 'kill -SEGV $$'
    git bisect start HEAD HEAD~6 >/dev/null
    git bisect run "$0" run --git-bisect manifest.yaml >/dev/null
    git log -1 --format=%s refs/bisect/bad; git bisect log | grep -c '^git bisect skip')",
                     program()};
  EXPECT_THAT(images::call(session).out, testing::MatchesRegex("culprit\n[12]\n"));
}

TEST_F(RunCommand, BadInputSkipsTheCommitUnderGitBisect) {
  EXPECT_EQ(reprobox({"run", "absent.yaml"}).status, 2);
  EXPECT_EQ(reprobox({"run", "absent.yaml", "--git-bisect"}).status, 125);
}

}  // namespace
}  // namespace reprobox::tests

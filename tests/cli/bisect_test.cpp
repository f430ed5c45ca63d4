#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;
using Causes = std::vector<Strings>;

class BisectCommand : public ProgramTest {
 protected:
  Json bisect(std::string_view manifest, Strings flags = {}) {
    write_manifest(manifest);
    flags.insert(flags.begin(), {"bisect", "manifest.yaml", "--json"});
    const Ran ran = reprobox(flags);
    EXPECT_EQ(ran.status, ran.json()["bisect"]["status"] == "found" ? 0 : 1) << ran;
    return ran.json();
  }
  std::string status_of(std::string_view manifest) { return bisect(manifest)["bisect"]["status"]; }
};

TEST_F(BisectCommand, FindsEveryCauseAndOneFixForAll) {
  const Json record = bisect(R"(
env: {A: 1, B: 1, C: 1, D: 1, E: 1}
script: if [ "$A$C" = 11 ] || [ "$E" ]; then exit 3; fi
)");
  EXPECT_EQ(cause_ids(record), (Causes{{"env:A", "env:C"}, {"env:E"}}));
  EXPECT_THAT(record["bisect"]["fix"].get<Strings>(),
              testing::UnorderedElementsAre(testing::AnyOf("env:A", "env:C"), "env:E"));
}

TEST_F(BisectCommand, SaysWhyThereIsNoCause) {
  EXPECT_EQ(status_of("env: {A: 1}\nscript: 'true'"), "not_reproduced");
  EXPECT_EQ(status_of("env: {A: 1}\nscript: exit 3\nexpect: {exit: 4}"), "not_reproduced");
  EXPECT_EQ(status_of("env: {A: 1}\nscript: exit 3"), "baseline_fails");
  EXPECT_EQ(status_of("limits: {stack: 8192K}\nenv: {HOME: /root}\nscript: exit 3"), "no_difference");
}

TEST_F(BisectCommand, SuggestsTheOtherOrderWhenTheSecondSidePasses) {
  write("good.yaml", "os: debian:bookworm\nscript: test -z $A\n");
  write("bad.yaml", "os: debian:bookworm\nscript: test -z $A\nenv: {A: 1}\n");
  const Ran swapped = reprobox({"bisect", "bad.yaml", "good.yaml"});
  EXPECT_EQ(swapped.status, 1);
  EXPECT_THAT(swapped.err, HasSubstr("reprobox bisect good.yaml bad.yaml"));
  EXPECT_THAT(reprobox({"bisect", "good.yaml", "bad.yaml"}).err, testing::Not(HasSubstr("goes last")));
}

TEST_F(BisectCommand, AVariableThatTheScriptNeedsIsNoCause) {
  const Json record = bisect(R"(
env: {DATA: /tmp, BUG: 1, OTHER: 1}
script: |
  [ "$DATA" ] || { echo "DATA is not set" >&2; exit 1; }
  [ -z "$BUG" ] || { echo "bad value $$ in $(mktemp) found" >&2; exit 1; }
)");
  EXPECT_EQ(cause_ids(record), Causes{{"env:BUG"}});
  EXPECT_EQ(record["bisect"]["kept"], Json({"env:DATA"}));
}

TEST_F(BisectCommand, BisectsFilesSetupScriptAndSettings) {
  const std::string rest = "env: {A: 1}\nsystem: {umask: 077}\nfiles: {a: {text: bad}}\nsetup: echo bad >b\n";
  const std::string baseline = "\nbaseline: {env: null, system: null, files: {a: {text: ok}}, setup: echo ok >b}";
  EXPECT_EQ(cause_ids(bisect(rest + "script: grep -q ok a" + baseline)), Causes{{"file:/work/a"}});
  EXPECT_EQ(cause_ids(bisect(rest + "script: grep -q ok b" + baseline)), Causes{{"setup"}});
  EXPECT_EQ(cause_ids(bisect(rest + "script: test $(umask) = 0022" + baseline)), Causes{{"system:umask"}});
  EXPECT_EQ(cause_ids(bisect(rest + "script: exit 1\nbaseline: {command: ['true'], env: null}")), Causes{{"script"}});
}

TEST_F(BisectCommand, NarrowsAListAndGivesTheFixedValue) {
  const Json found = bisect(R"(
env: {PYTHONPATH: /a:/b:/c:/d}
script: case $PYTHONPATH in */b*/d*) exit 3; esac
)")["bisect"];
  EXPECT_EQ(found["causes"][0][0]["narrowed"], Json({"/b", "/d"}));
  EXPECT_THAT(found["fix_values"]["env:PYTHONPATH"], testing::AnyOf("/a:/c:/d", "/a:/b:/c"));
}

TEST_F(BisectCommand, AListInTwoCausesIsRuledOutAndFixedAsAWhole) {
  const Json found = bisect(R"(
env: {XPATH: /a:/b:/c, A: 1, B: 1}
script: case $XPATH=$A,$B in */a*=1,*|*/b*,1) exit 3; esac
)")["bisect"];
  EXPECT_EQ(found["ruled_out_items"], Json({"/c"}));
  EXPECT_EQ(found["fix_values"], Json({{"env:XPATH", "/c"}}));
}

TEST_F(BisectCommand, TheItemsNamedOfTwoListsFailTogether) {
  const Json found = bisect(R"(
env: {XPATH: /a:/b, YPATH: /c:/d}
script: case $XPATH$YPATH in */a*/c*|*/b*/d*) exit 3; esac
)")["bisect"];
  const Json& cause = found["causes"][0];
  EXPECT_THAT(json_text(cause[0]["narrowed"]) + json_text(cause[1]["narrowed"]),
              testing::AnyOf(json_text(Json({"/a"})) + json_text(Json({"/c"})),
                             json_text(Json({"/b"})) + json_text(Json({"/d"}))));
  EXPECT_THAT(found.value("ruled_out_items", Strings()), testing::IsEmpty());
}

TEST_F(BisectCommand, NarrowsAListThatTheScriptAlsoNeeds) {
  const Json found = bisect(R"(
env: {PYTHONPATH: /a:/bug:/c:/needed, DATA: 1, OTHER: 1}
script: |
  case $PYTHONPATH in */bug*) exit 3; esac
  case $DATA$PYTHONPATH in 1*/needed*) ;; *) exit 4; esac
)")["bisect"];
  ASSERT_EQ(found["status"], "found");
  EXPECT_EQ(found["causes"], Json::parse(R"([[{"id": "env:PYTHONPATH", "good": null, "bad": "/a:/bug:/c:/needed",
                                               "narrowed": ["/bug"]}]])"));
  EXPECT_EQ(found["kept"], Json({"env:DATA", "env:PYTHONPATH"}));
  EXPECT_EQ(found["fix_values"], Json({{"env:PYTHONPATH", "/a:/c:/needed"}}));
  EXPECT_EQ(status_of("env: {PYTHONPATH: /a:/b}\nscript: '[ \"$PYTHONPATH\" ] || exit 4; exit 3'"), "baseline_fails");
}

TEST_F(BisectCommand, ACauseWithinANeededListIsConfirmedByDefault) {
  const std::string manifest = R"(
env: {PYTHONPATH: /a:/bug:/needed}
script: case $PYTHONPATH in */bug*) exit 3;; */needed*) ;; *) exit 4; esac
)";
  const Json unconfirmed = bisect(manifest, {"--confirm", "0"});
  const Json record = bisect(manifest);
  EXPECT_EQ(cause_ids(record), Causes{{"env:PYTHONPATH"}});
  EXPECT_GT(record["bisect"]["trials"], unconfirmed["bisect"]["trials"]);
}

TEST_F(BisectCommand, AWrongResultIsJudgedByTheDefaultsWithWhatTheScriptNeeds) {
  const Json record =
      bisect("env: {A: 1, DATA: 1, TZ: EST5}\nexpect: {differs: stdout}\nscript: ': ${DATA?}; date -d @0'");
  EXPECT_EQ(cause_ids(record), Causes{{"env:TZ"}});
  EXPECT_EQ(record["bisect"]["kept"], Json({"env:DATA"}));
  const std::string no_reference = "env: {A: 1}\nexpect: {differs: stdout}\nscript: ': ${A?}'\nbaseline: {env: null}";
  EXPECT_EQ(status_of(no_reference), "baseline_fails");
  EXPECT_EQ(reprobox({"run", "manifest.yaml", "--git-bisect"}).status, 125);
  const Ran ran = reprobox({"run", "manifest.yaml", "--json"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.json()["bisect"]["status"], "baseline_fails");
}

TEST_F(BisectCommand, WhatSharesOnlyTheExitStatusWithACrashIsNoCause) {
  write_manifest(R"(
env: {A: 1, B: 1}
script: |
  exec 2>/dev/null
  if [ "$B" ]; then sh -c 'kill -SEGV $$' || exit 1; fi
  [ -z "$A" ]
)");
  EXPECT_EQ(cause_ids(reprobox({"bisect", "manifest.yaml", "--json"}).json()), Causes{{"env:B"}});
}

TEST_F(BisectCommand, SaysWhichMemberOnlyChangesHowItFails) {
  write_manifest("env: {A: 1, B: 1}\nscript: '[ -z \"$B\" ] || exit $((3 + ${A:-0}))'");
  const Ran ran = reprobox({"bisect", "manifest.yaml"});
  EXPECT_THAT(ran.out, HasSubstr("with A as on the good side it still fails, in another way (exit status 3,"));
  EXPECT_THAT(ran.out, testing::Not(HasSubstr("without B")));
}

TEST_F(BisectCommand, FindsTheCauseOfAWrongResult) {
  const Json record = bisect("env: {A: 1, TZ: EST5}\nscript: date -d @0 +%H", {"--expect", "differs=stdout"});
  EXPECT_EQ(cause_ids(record), Causes{{"env:TZ"}});
  EXPECT_EQ(record["outcome"]["kind"], "fail");
  EXPECT_EQ(record["outcome"]["stdout"], "19\n");
}

TEST_F(BisectCommand, TheProgressOfRepeatsCountsAWrongResultAsFailed) {
  if (!have_program("script")) GTEST_SKIP() << "needs script, for a terminal";
  write_manifest("env: {TZ: EST5}\nexpect: {differs: stdout}\nscript: date -d @0 +%H");
  images::Call call = call_of({});
  call.command = {"sh", "-c", R"(TERM=xterm script -qc "'$0' run manifest.yaml --repeat 3" /dev/null)", program()};
  EXPECT_THAT(images::call(call).out, HasSubstr("3 of 3 runs; 3 failed"));
}

TEST_F(BisectCommand, ExpectPicksOneOfTwoFailures) {
  const Json record = bisect(R"(
env: {A: 1, B: 1}
script: if [ "$B" ]; then sh -c 'kill -ABRT $$' 2>/dev/null || exit 1; elif [ "$A" ]; then echo no >&2; exit 1; fi
expect: {signal: abrt}
)");
  EXPECT_EQ(cause_ids(record), Causes{{"env:B"}});
}

TEST_F(BisectCommand, ConfirmsAHangWithTheFullTimeout) {
  const Json found = bisect("env: {A: 1, B: 1}\nscript: '[ -z \"$A\" ] || sleep 60'\ntimeout: 2.5s")["bisect"];
  EXPECT_EQ(found["fix"], Json({"env:A"}));
  EXPECT_TRUE(std::ranges::any_of(found["log"], [](const Json& trial) {
    return trial["mix"] == "10" && trial["outcome"] == "timeout" && trial["cut_short"] == false;
  })) << found["log"];
}

TEST_F(BisectCommand, CountsEveryRunOfAFlakyScriptWithSeveralJobs) {
  write("tally/runs", "");
  const Json record = bisect(R"(
env: {A: 1, B: 1, C: 1, D: 1}
mounts: {/tally: {host: tally, write: true}}
script: |
  echo "$C" >>/tally/runs
  if [ "$C" ] && [ $(($(grep -c 1 /tally/runs) % 3)) = 2 ]; then exit 3; fi
)",
                             {"--allow", "mounts", "-j", "2"});
  EXPECT_EQ(cause_ids(record), Causes{{"env:C"}});
  EXPECT_EQ(record["bisect"]["trials"], split_lines(read_file(folder() / "tally/runs")).size());
}

TEST_F(BisectCommand, AStoppedSearchGoesOnFromItsRecord) {
  std::string manifest = "script: test -z \"$V17\"\nenv:\n";
  for (int i = 0; i < 40; ++i) manifest += fmt::format("  V{}: 1\n", i);
  const std::size_t in_one_go = bisect(manifest, {"--confirm", "3"})["bisect"]["trials"];
  Json record = bisect(manifest, {"--max-trials", "3"});
  EXPECT_EQ(record["bisect"]["status"], "inconclusive");
  std::size_t trials = 3;
  while (record["bisect"]["stopped"] == true && trials < 40) {
    record = reprobox({"bisect", record["record"], "--max-trials", "2", "--confirm", "3", "--json"}).json();
    trials += record["bisect"]["trials"].get<std::size_t>();
  }
  EXPECT_EQ(cause_ids(record), Causes{{"env:V17"}});
  EXPECT_EQ(trials, in_one_go);
}

TEST_F(BisectCommand, ASlowPassBesideAQuickFailureGetsFewConfirmations) {
  const std::string manifest = "env: {A: 1}\nscript: test -z \"$A\" && sleep ";
  const std::size_t unconfirmed = bisect(manifest + "0", {"--confirm", "0"})["bisect"]["trials"];
  const Json record = bisect(manifest + "1");
  EXPECT_EQ(cause_ids(record), Causes{{"env:A"}});
  EXPECT_LE(record["bisect"]["trials"], unconfirmed + 4);
}

// It seems too slow for many confirmations. In the midst of narrowing it starts to fail, whatever the number.
TEST_F(BisectCommand, AContradictionWhileNarrowingReopensTheCause) {
  const std::string manifest = R"(
env: {SIZE: 8}
baseline: {env: {SIZE: 4}}
mounts: {/tally: {host: tally, write: true}}
script: |
  [ -s /tally/runs ] || sleep 2
  echo "$SIZE" >>/tally/runs
  if [ "$SIZE" = 8 ] || [ $(grep -c '[5-7]' /tally/runs) -gt 2 ]; then exit 3; fi
)";
  write("tally/runs", "");
  const Json record = bisect(manifest, {"--allow", "mounts"});
  EXPECT_EQ(record["bisect"]["status"], "baseline_fails");
  EXPECT_THAT(cause_ids(record), testing::IsEmpty());

  // Stopped just after the third run between the sides, it must not give the cause either.
  const Strings runs = split_lines(read_file(folder() / "tally/runs"));
  const auto first_between = std::ranges::find_if(runs, [](const auto& size) { return size != "4" && size != "8"; });
  write("tally/runs", "");
  const Json stopped =
      bisect(manifest, {"--allow", "mounts", "--max-trials", std::to_string(first_between - runs.begin() + 3)});
  EXPECT_EQ(stopped["bisect"]["status"], "inconclusive");
  EXPECT_EQ(reprobox({"bisect", stopped["record"], "--allow", "mounts"}).status, 1);
}

TEST_F(BisectCommand, AKilledSearchKeepsItsTrials) {
  for (const std::string signal : {"INT", "KILL"}) {
    const std::string name = folder().filename().native() + signal;
    write("tally/runs", "");
    write_manifest("name: " + name + R"(
env: {A: 1, B: 1, C: 1, D: 1, E: 1, F: 1, G: 1, H: 1}
mounts: {/tally: {host: tally, write: true}}
script: |
  echo >>/tally/runs
  [ $(wc -l </tally/runs) != 5 ] || sleep 50
  test -z "$F"
)");
    images::Call session = call_of({});
    session.command = {"sh", "-c", R"("$0" bisect manifest.yaml --allow mounts & 
      until [ $(wc -l <tally/runs) = 5 ] || ! kill -0 $!; do sleep 0.05; done; kill -$1 $!; wait $!)",
                       program(), signal};
    EXPECT_EQ(images::call(session).status, signal == "INT" ? 130 : 137);
    const Json records = reprobox({"log", "--json", "-n", "50"}).json()["records"];
    const auto ours = std::ranges::find_if(records, [&](const Json& entry) { return entry["name"] == name; });
    ASSERT_NE(ours, records.end());
    const Ran resumed = reprobox({"bisect", (*ours)["record"], "--allow", "mounts", "--json"});
    EXPECT_THAT(resumed.err, HasSubstr("Going on from 3 earlier trials"));
    EXPECT_EQ(cause_ids(resumed.json()), Causes{{"env:F"}});
  }
}

TEST_F(BisectCommand, TheVerdictsInAStrangersRecordAreNotBelieved) {
  Json record = bisect("env: {A: 1, B: 1}\nscript: test -z \"$A\"", {"--max-trials", "2"});
  for (const auto& [mix, verdict] : {std::pair{"00", "pass"}, {"01", "fail"}, {"10", "pass"}}) {
    Json forged = record["bisect"]["log"][0];
    forged.update({{"mix", mix}, {"verdict", verdict}});
    record["bisect"]["log"].push_back(forged);
  }
  write("forged.json", json_text(record));
  EXPECT_EQ(cause_ids(reprobox({"bisect", "forged.json", "--json"}).json()), Causes{{"env:A"}});
}

TEST_F(BisectCommand, TheCauseOfACrashElsewhereIsAFurtherOne) {
  write("two.c", R"(#include <stdlib.h>
    void parse(void) { *(volatile int*)0 = 1; }
    void render(void) { *(volatile int*)0 = 2; }
    int main(void) { if (getenv("A")) parse(); if (getenv("B")) render(); })");
  write_manifest("packages: {apt: [g++]}\nenv: {A: 1, B: 1}\nfiles: [two.c]\nsetup: gcc -g two.c\ncommand: [./a.out]");
  const Json record = reprobox({"bisect", "manifest.yaml", "--json"}).json();
  EXPECT_EQ(cause_ids(record), Causes{{"env:A"}});
  EXPECT_EQ(record["bisect"]["further"][0]["cause"][0]["id"], "env:B");
  EXPECT_EQ(record["bisect"]["fix"], Json({"env:A", "env:B"}));
}

}  // namespace
}  // namespace reprobox::tests

// Searches in which a careless reading of the failure would name the wrong cause or the wrong fix.
#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;
using testing::Not;
using CauseIds = std::vector<Strings>;

class Answers : public ProgramTest {
 protected:
  Json bisected(std::string_view manifest, Strings flags = {}) {
    write_manifest(manifest);
    flags.insert(flags.begin(), {"bisect", "manifest.yaml", "--json"});
    return reprobox(flags).json();
  }
  std::string shown(const Json& record) { return reprobox({"show", record["record"]}).out; }
};

TEST_F(Answers, ANumberThatNeverVariesTellsFailuresApartAndARandomOneDoesNot) {
  const Json record = bisected(R"(
env: {A: 1, KEY: 1, B: 1}
script: |
  [ -z "$A" ] || [ "$KEY" ] || { echo "HTTP error 401" >&2; exit 1; }
  job=$(cat /proc/sys/kernel/random/uuid)
  [ -z "$B" ] || { echo "HTTP error 500 for job $job" >&2; exit 1; }
)");
  EXPECT_EQ(cause_ids(record), CauseIds{{"env:B"}});
}

TEST_F(Answers, ASilentFailureIsFoundAmongLinesThatOtherVariablesChange) {
  for (const char* order : {"B C D", "B D C", "C B D", "C D B", "D B C", "D C B"}) {
    const Strings names = split(order, " ");
    const Json record = bisected(fmt::format(R"(
env: {{{0}: 1, {1}: 1, {2}: ann}}
script: |
  [ -z "${0}" ] || echo "starting up" >&2
  echo "user ${2}"
  test -z "${1}"
)",
                                             names[0], names[1], names[2]));
    EXPECT_EQ(cause_ids(record), CauseIds{{"env:" + names[1]}}) << order << record["bisect"]["reason"];
  }
}

TEST_F(Answers, AFailureBehindTheFirstGetsItsOwnCause) {
  const Json record = bisected(R"(
env: {A: 1, B: 1, C: 1, D: 1, E: 1}
script: |
  [ -z "$B" ] || { echo "error: no driver" >&2; exit 1; }
  [ -z "$D" ] || { echo "error: bad schema" >&2; exit 1; }
  [ -z "$A" ] || { echo "error: disk is full" >&2; exit 1; }
)");
  EXPECT_EQ(cause_ids(record), CauseIds{{"env:B"}});
  const Json& further = record["bisect"]["further"];
  ASSERT_EQ(further.size(), 2U);
  EXPECT_EQ(further[0]["cause"][0]["id"], "env:D");
  EXPECT_THAT(further[0]["failure"]["summary"].get<std::string>(), HasSubstr("bad schema"));
  EXPECT_EQ(further[1]["cause"][0]["id"], "env:A");
  EXPECT_THAT(json_text(record["bisect"]["other_failures"]), HasSubstr("disk is full"));
  EXPECT_THAT(shown(record), HasSubstr("because D is 1"));
}

TEST_F(Answers, ATestThatNeedsMoreThanAnothersCauseGetsItsOwn) {
  const Json record = bisected(R"(
env: {A: 1, B: 1, C: 1, D: 1}
script: |
  echo 1..2
  [ "$B" ] && echo "not ok 1 - parses" || echo "ok 1 - parses"
  [ "$B$D" = 11 ] && echo "not ok 2 - renders" || echo "ok 2 - renders"
  [ -z "$B" ]
)");
  EXPECT_EQ(record["outcome"]["failure"]["tests"], Json({"parses", "renders"}));
  EXPECT_EQ(cause_ids(record), (CauseIds{{"env:B"}, {"env:B", "env:D"}}));
  EXPECT_EQ(record["bisect"]["cause_tests"], Json::parse(R"([["parses"], ["renders"]])"));
}

TEST_F(Answers, ASetupThatFailsOnTheBadSideAloneIsSearched) {
  const std::string manifest = R"(
files: {a: {text: same}, b: {text: bad}, c: {text: new}}
setup: grep -q good b || { echo "b cannot be compiled" >&2; exit 2; }
script: "true"
baseline: {files: {b: {text: good}, c: {text: old}}}
)";
  const Json record = bisected(manifest);
  EXPECT_EQ(cause_ids(record), CauseIds{{"file:/work/b"}});
  EXPECT_EQ(record["outcome"]["kind"], "fail");
  EXPECT_EQ(record["outcome"]["failure"]["phase"], "setup");
  const Ran ran = reprobox({"run", "manifest.yaml"});
  EXPECT_EQ(ran.status, 125);
  EXPECT_THAT(ran.out, HasSubstr("Cause      in /work/b, line 1 is `bad`"));
  write_manifest(replace_all(manifest, "{text: good}", "{text: worse}"));
  EXPECT_EQ(reprobox({"bisect", "manifest.yaml"}).status, 125);
}

TEST_F(Answers, OfTwoFixesTheOneWithTheGoodSidesOutputIsGiven) {
  for (const auto& [fault, alarm] : {std::pair{"A", "B"}, {"B", "A"}}) {
    const Json record = bisected(fmt::format(R"(
env: {{A: 1, B: 1}}
script: sum=10; [ -z "${}" ] || sum=7; [ $sum = 10 ] || [ -z "${}" ] || kill -SEGV $$; echo $sum
)",
                                             fault, alarm));
    EXPECT_EQ(record["bisect"]["fix"], Json({fmt::format("env:{}", fault)}));
    EXPECT_THAT(shown(record), HasSubstr(fmt::format("taking {} back passes too, but does not give", alarm)));
  }
}

TEST_F(Answers, UnsettingADebugAllocatorIsSaidToHideTheFault) {
  const Json record = bisected("env: {MALLOC_PERTURB_: 165}\nscript: '[ -z \"$MALLOC_PERTURB_\" ] || kill -SEGV $$'");
  EXPECT_THAT(shown(record), HasSubstr("hides memory corruption"));
}

TEST_F(Answers, TheCauseOfASignalGivesThatSignal) {
  EXPECT_EQ(cause_ids(bisected(R"(
env: {A: 1, C: 1, D: 1}
script: |
  if [ "$C" ]; then sh -c 'kill -SEGV $$' & fi; wait
  if [ "$A" ]; then echo "wrong total" >&2; exit 1; fi
)",
                               {"--expect", "signal=SIGSEGV"})),
            (CauseIds{{"env:A", "env:C"}}));
}

TEST_F(Answers, ExpectSeesTheMiddleOfALongLog) {
  write_manifest("expect: {exit: 0, output: ^WRONG$}\nscript: seq 40000; echo WRONG; seq 40000");
  EXPECT_EQ(reprobox({"run", "--git-bisect", "manifest.yaml"}).status, 1);
}

TEST_F(Answers, AFolderThatIsNeededWholeIsOneCause) {
  for (const char* name : {"site/pkg/a", "site/pkg/b", "site/pkg/c", "site/other"}) write(name, "x");
  const Json record =
      bisected("files: [site]\nscript: '! cat site/pkg/a site/pkg/b site/pkg/c 2>/dev/null'\nbaseline: {files: null}");
  EXPECT_EQ(cause_ids(record), CauseIds{{"file:/work/site/pkg"}});
  EXPECT_THAT(shown(record), HasSubstr("remove /work/site/pkg\n"));
}

TEST_F(Answers, AFixNamesTheUsersOwnFileAndAValueAsItCanBePasted) {
  write("old.ini", "good");
  write("new.ini", "bad");
  EXPECT_THAT(
      shown(bisected("files: {a: new.ini}\nscript: grep -q good a\nbaseline: {files: {a: old.ini}}", {"--no-narrow"})),
      HasSubstr("let /work/a be a copy of old.ini"));
  EXPECT_THAT(shown(bisected("env: {SEP: ' '}\nscript: test \"$SEP\" != ' '\nbaseline: {env: {SEP: \"\\t\\u200b\"}}")),
              HasSubstr(R"(SEP=$'\t\342\200\213')"));
}

TEST_F(Answers, ALimitThatCannotBeAppliedIsUntested) {
  const Json record = bisected("env: {A: 1}\nlimits: {cpus: 4096}\nscript: test -z \"$A\"");
  EXPECT_EQ(record["bisect"]["untested"], Json({"limit:cpus"}));
  EXPECT_THAT(shown(record), Not(HasSubstr("Ruled out")));
}

TEST_F(Answers, AGoodSideThatFailsOnlyBesideOtherTrialsIsRunAlone) {
  write("shared/keep", "");
  const Json record = bisected(R"(
env: {A: 1, B: 1, C: 1, D: 1}
mounts: {/shared: {host: shared, write: true}}
script: |
  mkdir /shared/lock 2>/dev/null || exit 3
  sleep 0.1; rmdir /shared/lock
  [ -z "$C" ] || exit 3
)",
                               {"--allow", "mounts", "-j", "4"});
  EXPECT_EQ(cause_ids(record), CauseIds{{"env:C"}});
}

TEST_F(Answers, ByRateFindsWhatMakesBothSidesFailureMoreFrequent) {
  const std::string manifest = R"(
env: {A: 1, B: 1, C: 1, D: 1}
command: [bash, -c, '((SRANDOM % 100 >= (C ? 90 : 20)))']
)";
  const Json record = bisected(manifest, {"--by-rate"});
  EXPECT_EQ(cause_ids(record), CauseIds{{"env:C"}});
  EXPECT_LT(record["bisect"]["rates"]["good"]["high"], record["bisect"]["rates"]["bad"]["low"]);
  EXPECT_THAT(shown(bisected("env: {A: 1}\nscript: exit 1")), HasSubstr("--by-rate"));
}

TEST_F(Answers, AScriptWhoseMeaningYamlWouldChangeIsRefused) {
  for (const auto& [script, remedy] : {std::pair{"script: ! grep -q root /etc/passwd\n", "quotes"},
                                       {"script:\n  cd /tmp\n  false\n", "script: |"},
                                       {"script: make\nsetup: cd /tmp\n  make\n", "setup: |"}}) {
    write_manifest(script);
    const Ran ran = reprobox({"run", "manifest.yaml"});
    EXPECT_EQ(ran.status, 2) << script;
    EXPECT_THAT(ran.err, HasSubstr(remedy));
  }
}

}  // namespace
}  // namespace reprobox::tests

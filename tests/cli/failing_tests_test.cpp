// Searches through a slow suite of the real pytest.
#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Causes = std::vector<Strings>;

// The suite is slow only where that is measured, on its first run without ZONE.
constexpr std::string_view suite = R"(
import os, time
ZONE, OTHER, SIZE = "ZONE" in os.environ, "OTHER" in os.environ, int(os.environ.get("SIZE", 0))
EARLIER = []
def test_slow():
    EARLIER.append(1)
    with open("/tmp/tally/runs", "a") as runs:
        runs.write("run\n")
    if not ZONE and not os.path.exists("/tmp/tally/slept"):
        open("/tmp/tally/slept", "w").close()
        time.sleep(5)
def all_but_the_third():
    with open("/tmp/tally/alone", "a") as runs:
        runs.write("x")
        return runs.tell() != 3
def test_zone_live():
    open("/tmp/tally/harm", "w").close()
def test_zone():
    assert not ({}), "zone"
def test_other():
    assert not ({}), "other"
)";

class SlowSuite : public ProgramTest {
 protected:
  void SetUp() override {
    if (!fs::exists("/usr/lib/python3/dist-packages/pytest")) GTEST_SKIP() << "python3-pytest is not installed";
    fs::create_directory(folder() / "tally");
    write("pytest.ini", "[pytest]\naddopts = -k 'not live'\n");
    write("manifest.yaml",
          "os: host\nfiles: [test_shop.py, pytest.ini]\nmounts: {/tmp/tally: {host: tally, write: true}}\n"
          "env: {ZONE: east, OTHER: x, SIZE: 16, A: x, B: x}\ncommand: [/usr/bin/python3, -m, pytest, test_shop.py]\n"
          "baseline: {env: {ZONE: null, OTHER: null, SIZE: 1, A: null, B: null}}\n");
  }

  void TearDown() override { EXPECT_FALSE(fs::exists(folder() / "tally/harm")) << "a test that is left out has run"; }

  void fail_when(const std::string& zone, const std::string& other = "False") const {
    write("test_shop.py", fmt::format(fmt::runtime(suite), zone, other));
  }

  Ran search(Strings flags = {}, const std::string& source = "manifest.yaml") const {
    flags.insert(flags.begin(), {"bisect", source, "--json", "--allow", "host", "--allow", "mounts", "--confirm", "0"});
    return reprobox(flags);
  }

  std::size_t whole_runs() const { return split_lines(read_file(folder() / "tally/runs")).size(); }

  static std::size_t shortened(const Json& record) {
    const Json& log = record.at("bisect").at("log");
    return std::count_if(log.begin(), log.end(),
                         [](const Json& trial) { return trial.contains("only_failing_tests"); });
  }

  static constexpr const char* going_back = "Going on with all tests";
};

TEST_F(SlowSuite, RunsWholeOnlyForTheSidesTheFixAndTheCause) {
  fail_when("ZONE");
  const Json record = search().json();
  EXPECT_EQ(cause_ids(record), Causes{{"env:ZONE"}});
  EXPECT_EQ(record["bisect"]["log"].size() - shortened(record), 4);
  EXPECT_EQ(whole_runs(), record["bisect"]["trials"].get<std::size_t>() - shortened(record));
  EXPECT_THAT(reprobox({"show", record["record"]}).out, HasSubstr("all tests confirmed the answer"));
}

TEST_F(SlowSuite, RunsWholeWhenAskedTo) {
  fail_when("ZONE");
  const Json record = search({"--all-tests"}).json();
  EXPECT_EQ(cause_ids(record), Causes{{"env:ZONE"}});
  EXPECT_EQ(whole_runs(), record["bisect"]["trials"]);
}

TEST_F(SlowSuite, RunsWholeWhereTheFailureNeedsAnEarlierTest) {
  fail_when("ZONE and EARLIER");
  const Json record = search().json();
  EXPECT_EQ(cause_ids(record), Causes{{"env:ZONE"}});
  EXPECT_EQ(shortened(record), 0);
}

TEST_F(SlowSuite, GivesNoFixThatBreaksAnotherTest) {
  fail_when("ZONE", "OTHER and not ZONE");
  const Ran ran = search();
  EXPECT_THAT(ran.err, HasSubstr(going_back));
  EXPECT_THAT(ran.json()["bisect"]["fix"].get<Strings>(), ElementsAre("env:OTHER", "env:ZONE"));
}

TEST_F(SlowSuite, NamesNoMemberThatOnlyTheFailingTestsAloneNeed) {
  fail_when("ZONE and (OTHER or EARLIER)");
  const Ran ran = search();
  EXPECT_THAT(ran.err, HasSubstr(going_back));
  EXPECT_EQ(cause_ids(ran.json()), Causes{{"env:ZONE"}});
}

TEST_F(SlowSuite, IsNotCalledFlakyForTestsThatAreFlakyOnlyAlone) {
  fail_when("ZONE and (EARLIER or all_but_the_third())");
  const Json record = search().json();
  EXPECT_EQ(cause_ids(record), Causes{{"env:ZONE"}});
  EXPECT_EQ(record["bisect"]["flaky"], false);
  EXPECT_GT(fs::file_size(folder() / "tally/alone"), 3);
}

TEST_F(SlowSuite, GivesTheBoundaryOfTheWholeSuite) {
  fail_when("SIZE >= (5 if EARLIER else 12)");
  const Ran ran = search();
  EXPECT_THAT(ran.err, HasSubstr(going_back));
  EXPECT_EQ(ran.json()["bisect"]["causes"][0][0]["first_bad"], "5");
}

TEST_F(SlowSuite, WhereverItIsStoppedItNamesTheWholeSuitesCauseOrNone) {
  fail_when("ZONE and (OTHER or not EARLIER)");
  const Causes right{{"env:OTHER", "env:ZONE"}};
  Ran ran = search({"--max-trials", "4"});
  std::string said = ran.err;
  for (int resumed = 0; ran.json()["bisect"]["stopped"] && resumed < 60; ++resumed) {
    EXPECT_THAT(cause_ids(ran.json()), testing::AnyOf(Causes(), right));
    if (cause_ids(ran.json()).empty()) {
      EXPECT_THAT(ran.json()["bisect"]["suspects"].get<Strings>(), testing::IsSupersetOf(right[0]));
    }
    ran = search({"--max-trials", cause_ids(ran.json()).empty() ? "1" : "20"}, ran.json()["record"]);
    said += ran.err;
  }
  EXPECT_THAT(said, HasSubstr(going_back));
  EXPECT_EQ(cause_ids(ran.json()), right);
  EXPECT_EQ(ran.json()["bisect"]["flaky"], false);
}

}  // namespace
}  // namespace reprobox::tests

// Searches through a slow suite of the real pytest.
#include "runner/diagnose/bisect/failing_tests.hpp"

#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// The suite is slow only where that is measured, on its first run without ZONE.
constexpr std::string_view slow_test = R"(
import os, time
STATE = []
def test_slow():
    STATE.append(1)
    with open("runs", "a") as runs:
        runs.write("run\n")
    if "ZONE" not in os.environ and not os.path.exists("slept"):
        open("slept", "w").close()
        time.sleep(5)
)";

class SlowSuite : public ProgramTest {
 protected:
  void SetUp() override {
    if (!fs::exists("/usr/lib/python3/dist-packages/pytest")) GTEST_SKIP() << "python3-pytest is not installed";
    variables["ZONE"] = "east";
    variables["OTHER"] = "1";
  }

  Ran search(const std::string& tests, Strings flags = {}) const {
    write("test_shop.py", std::string(slow_test) + tests);
    flags.insert(flags.begin(), {"bisect", "--json", "--in-place", "--confirm", "0"});
    flags.insert(flags.end(), {"--", "/usr/bin/python3", "-B", "-m", "pytest", "-p", "no:cacheprovider"});
    return reprobox(flags);
  }

  std::size_t whole_runs() const { return split_lines(read_file(folder() / "runs")).size(); }

  // As "STAGE VERDICT".
  static Strings trials_where(const Json& record, bool only_failing_tests) {
    Strings trials;
    for (const Json& trial : record.at("bisect").at("log")) {
      if (trial.value("only_failing_tests", false) == only_failing_tests)
        trials.push_back(trim(trial.value("stage", "") + " " + trial.value("verdict", "")));
    }
    return trials;
  }

  const std::string plain_failure = "def test_zone():\n    assert 'ZONE' not in os.environ, 'zone'\n";
};

TEST_F(SlowSuite, RunsWholeOnlyForTheSidesTheFixAndTheCause) {
  const Json record = search(plain_failure).json();
  EXPECT_EQ(cause_ids(record), std::vector<Strings>{{"env:ZONE"}});
  EXPECT_THAT(trials_where(record, false), ElementsAre("fail", "pass", "all_tests pass", "all_tests fail"));
  // Traced runs are not in the log.
  EXPECT_LE(whole_runs(), 4 + record["bisect"]["trials"].get<std::size_t>() - record["bisect"]["log"].size());
  EXPECT_THAT(reprobox({"show", record["record"]}).out, HasSubstr("ran only the failing tests; the fix passed all"));
}

TEST_F(SlowSuite, RunsWholeWhenAskedTo) {
  const Json record = search(plain_failure, {"--all-tests"}).json();
  EXPECT_EQ(cause_ids(record), std::vector<Strings>{{"env:ZONE"}});
  EXPECT_EQ(whole_runs(), record["bisect"]["trials"]);
}

TEST_F(SlowSuite, RunsWholeWhereTheFailureNeedsAnEarlierTest) {
  const Ran ran = search("def test_zone():\n    assert not (STATE and 'ZONE' in os.environ), 'zone'\n");
  EXPECT_EQ(cause_ids(ran.json()), std::vector<Strings>{{"env:ZONE"}});
  EXPECT_THAT(trials_where(ran.json(), true), ElementsAre());
  EXPECT_THAT(ran.err, Not(HasSubstr("only the failing tests")));
}

TEST_F(SlowSuite, StartsAgainWhereTheFixBreaksAnotherTest) {
  const Ran ran =
      search(plain_failure + "def test_other():\n    assert 'OTHER' not in os.environ or 'ZONE' in os.environ, 'x'\n");
  EXPECT_THAT(ran.err, HasSubstr("Going on with all tests"));
  EXPECT_THAT(ran.json()["bisect"]["fix"].get<Strings>(), ElementsAre("env:OTHER", "env:ZONE"));
  EXPECT_THAT(trials_where(ran.json(), true), ElementsAre());
}

TEST_F(SlowSuite, StartsAgainWhereTheCauseNeedsMoreAmongAllTests) {
  const Ran ran = search(
      "def test_zone():\n"
      "    assert not ('ZONE' in os.environ and ('OTHER' in os.environ or not STATE)), 'zone'\n");
  EXPECT_THAT(ran.err, HasSubstr("Going on with all tests"));
  EXPECT_EQ(cause_ids(ran.json()), (std::vector<Strings>{{"env:OTHER", "env:ZONE"}}));
}

TEST_F(SlowSuite, NamesNoCauseUntilTheFixHasPassedAllTestsAndGoesOnFromThere) {
  const Json whole = search(plain_failure).json()["bisect"];
  const auto is_check = [](const Json& trial) { return trial["stage"] == "all_tests"; };
  const std::size_t before_check =
      std::find_if(whole["log"].begin(), whole["log"].end(), is_check) - whole["log"].begin();
  fs::remove(folder() / "slept");
  const Json stopped = search(plain_failure, {"--max-trials", std::to_string(before_check)}).json();
  EXPECT_EQ(stopped["bisect"]["status"], "inconclusive");
  EXPECT_THAT(cause_ids(stopped), ElementsAre());
  EXPECT_THAT(stopped["bisect"]["suspects"].get<Strings>(), ElementsAre("env:ZONE"));
  const Json resumed = reprobox({"bisect", "--json", "--allow", "host", "--confirm", "0", stopped["record"]}).json();
  EXPECT_EQ(cause_ids(resumed), std::vector<Strings>{{"env:ZONE"}});
  EXPECT_THAT(trials_where(resumed, false), ElementsAre("fail", "pass", "all_tests pass", "all_tests fail"));
}

TEST(PytestOptions, NameFunctionsAndFilesAndNeverQuoteParameters) {
  EXPECT_EQ(pytest_options_for({{"t/a b/test_x.py::TestZone::test_zone[a::b' or 'c.py::d]"},
                                {"test_x.py::test_zone[2]"},
                                {"t/test_import.py"}}),
            "-k 'test_zone or test_import.py'");
  for (const char* other : {"Suite.Case", "test_zone (shop.Tests)", "x.py::it's", "tests::parses"})
    EXPECT_EQ(pytest_options_for({{"test_x.py::test_zone"}, {other}}), "") << other;
}

}  // namespace
}  // namespace reprobox::tests

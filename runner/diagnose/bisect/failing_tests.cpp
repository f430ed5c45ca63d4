#include "runner/diagnose/bisect/failing_tests.hpp"

#include <algorithm>

#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

// A quicker suite would gain less than the trials that check the choice cost.
constexpr Seconds shortest_slow_suite{5};

// pytest names a test as FILE::NAME, or as FILE if that could not be imported.
bool is_of_pytest(const FailedTest& test) { return test.name.substr(0, test.name.find("::")).ends_with(".py"); }

Question side(const Search& search, bool bad) {
  return search.sides.question(search::Mix(search.sides.deltas().size(), bad));
}

// Nothing if no more trials may run. It gets the full timeout, since a suite that is killed cleans nothing up.
std::optional<LoggedTrial> run_failing_tests(const Search& search, bool bad) {
  const Stage stage{Stage::Kind::failing_tests};
  Question question = side(search, bad);
  question.is_good_side = false;  // where tests cannot be chosen, that is no error
  question.may_leave_tests_out = true;
  if (search.log.entries(stage, question.mix).empty()) search.log.ask(stage, {question});
  const std::vector<LoggedTrial> runs = search.log.entries(stage, question.mix);
  return runs.empty() ? std::nullopt : std::optional(runs.back());
}

bool fails_in_each(const LoggedTrial& trial, const Strings& tests) {
  const auto has_failed = [&](const std::string& name) {
    return std::ranges::count(trial.failure->tests, name, &FailedTest::name) > 0;
  };
  return trial.verdict == Verdict::fail && std::ranges::all_of(tests, has_failed);
}

}  // namespace

void try_failing_tests_alone(const Search& search, const Failure& failure) {
  TrialLog& log = search.log;
  Judge& judge = log.judge();
  if (!judge.may_choose_tests() || !judge.chosen_tests().empty()) return;
  if (failure.tests.empty() || failure.tests.size() > most_logged_tests) return;
  if (!std::ranges::all_of(failure.tests, is_of_pytest) || log.passes({}, side(search, false)) != true) return;
  const Seconds whole = log.entries({}, side(search, false).mix).front().seconds;
  if (whole < shortest_slow_suite) return;

  Strings tests;
  for (const FailedTest& test : failure.tests) add_once(tests, test.name);
  judge.choose_tests(tests);
  std::optional<LoggedTrial> last = run_failing_tests(search, false);
  const bool passes_quickly = last && last->verdict == Verdict::pass && last->seconds <= whole / 2;
  if (passes_quickly) last = run_failing_tests(search, true);
  if (!last) {
    judge.choose_tests({});  // whoever goes on with the search decides
  } else if (passes_quickly && fails_in_each(*last, tests)) {
    progress::note(
        fmt::format("The suite takes {}, so the search runs only the failing tests. All tests check its answer.",
                    format_duration(whole)));
  } else {
    judge.insist_on_all_tests();
    log.strike_out([](const LoggedTrial& trial) { return trial.stage.kind == Stage::Kind::failing_tests; });
  }
}

}  // namespace reprobox

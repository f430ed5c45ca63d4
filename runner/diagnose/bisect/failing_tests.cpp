#include "runner/diagnose/bisect/failing_tests.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <functional>

#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

// A quicker suite would gain less than the trials that check the choice cost.
constexpr Seconds shortest_slow_suite{5};

// Of the first run of all tests on the good side. Nothing if that did not pass.
std::optional<Seconds> time_of_suite(TrialLog& log, const Question& good) {
  if (log.passes({}, good) != true) return std::nullopt;
  const std::vector<LoggedTrial> runs = log.entries({}, good.mix);
  const auto whole = std::ranges::find(runs, false, &LoggedTrial::only_failing_tests);
  return whole == runs.end() ? std::nullopt : std::optional(whole->seconds);
}

std::optional<LoggedTrial> run_within(Seconds time, TrialLog& log, Question question) {
  question.trial = [time, make = question.trial] {
    Trial trial = make();
    trial.timeout = std::min(trial.timeout, time);
    return trial;
  };
  if (log.ask({}, {question}).empty()) return std::nullopt;
  // The judge may have run the whole bad side again, to learn what varies in its output.
  const std::vector<LoggedTrial> runs = log.entries({}, question.mix);
  const auto own = std::find_if(runs.rbegin(), runs.rend(), std::mem_fn(&LoggedTrial::only_failing_tests));
  return own == runs.rend() ? std::nullopt : std::optional(*own);
}

bool has_all_tests(const std::optional<Failure>& some, const Failure& failure) {
  return some && std::ranges::all_of(failure.tests, [&](const FailedTest& test) {
           return std::ranges::count(some->tests, test.name, &FailedTest::name) > 0;
         });
}

}  // namespace

// -k leaves the suite's files to be imported as before, and yields to a -k in the user's command.
std::string pytest_options_for(const std::vector<FailedTest>& tests) {
  static const RE2 function(R"([^\[]+\.py(?:::[\w.]+)*::([\w.]+)(?:\[.*\])?)");
  static const RE2 file(R"((?:.*/)?([\w.-]+\.py))");  // that could not be imported
  if (tests.empty() || tests.size() > most_logged_tests) return "";
  Strings names;
  for (const FailedTest& test : tests) {
    std::string name;
    if (!RE2::FullMatch(test.name, function, &name) && !RE2::FullMatch(test.name, file, &name)) return "";
    add_once(names, name);
  }
  return fmt::format("-k '{}'", join(names, " or "));
}

void try_failing_tests_alone(const Search& search, const Failure& failure) {
  TrialLog& log = search.log;
  const std::string options = pytest_options_for(failure.tests);
  if (options.empty()) return;
  const auto side = [&](bool bad) { return search.sides.question(search::Mix(search.sides.deltas().size(), bad)); };
  const std::optional<Seconds> whole = time_of_suite(log, side(false));
  if (!whole || *whole < shortest_slow_suite) return;

  log.choose_tests(options);
  const std::optional<LoggedTrial> good = run_within(*whole / 2, log, side(false));
  const bool passes = good && good->verdict == Verdict::pass;
  const std::optional<LoggedTrial> bad = passes ? run_within(*whole / 2, log, side(true)) : std::nullopt;
  if (bad && bad->verdict == Verdict::fail && has_all_tests(bad->failure, failure)) {
    progress::note(fmt::format("The suite takes {}, so trials run only the failing tests until there is an answer.",
                               format_duration(*whole)));
  } else if (!log.is_stopped()) {
    go_back_to_all_tests(log);
  }
}

void go_back_to_all_tests(TrialLog& log) {
  log.choose_tests("");
  log.strike_out(&LoggedTrial::only_failing_tests);
}

std::optional<bool> fix_passes_all_tests(const Search& search, const Answer& answer) {
  if (trials_of_failing_tests(search.bisection) == 0) return true;
  progress::status("Running all tests with the fix");
  return search.log.passes({Stage::Kind::all_tests}, {answer.fixed_mix, [&] { return answer.fixed; }});
}

// One run says little of a flaky failure, and that has had many.
std::optional<bool> causes_fail_among_all_tests(const Search& search, const Answer& answer) {
  if (trials_of_failing_tests(search.bisection) == 0 || search.bisection.flaky) return true;
  for (const Cause& cause : answer.causes) {
    progress::status("Running all tests with the cause");
    const std::optional<Verdict> verdict =
        search.log.verdict_on({Stage::Kind::all_tests}, {cause.mix, [&] { return cause.alone; }});
    if (verdict != Verdict::fail) return verdict ? std::optional(false) : std::nullopt;
  }
  return true;
}

}  // namespace reprobox

// Causes beyond those of the first failure: of tests that it leaves unexplained, and of failures that it hid.
#include <algorithm>

#include "runner/diagnose/bisect/answer.hpp"

namespace reprobox {
namespace {

using search::Indices;
using search::Mix;

// Each costs a search of its own.
constexpr std::size_t most_further_searches = 8;

bool is_within(const Mix& mix, const Mix& bounds) {
  return std::equal(mix.begin(), mix.end(), bounds.begin(), std::less_equal());
}

// One minimal set of the deltas in `failing` that gives the failure which `log`'s judge knows.
//
// The search keeps the numbering of all deltas. Those outside `failing` are never applied and those that the script
// needs always are, so both are mere decoys, with a prior that puts them last. Whatever fails now must lose a member of
// the fix, which passed, so those go first. Nothing else guards this search against a failure that came by chance, so
// its answer is run once more.
std::optional<Indices> find_one_cause(const Search& search, const search::Result& result, const Stage& stage,
                                      const Mix& failing) {
  const Mix floor = mix_with(search, result, {});
  search::Problem problem = search.problem;
  problem.known = {{Mix(failing.size(), true), Verdict::fail}, {Mix(failing.size(), false), Verdict::pass}};
  for (std::size_t index = 0; index < failing.size(); ++index) {
    if (std::ranges::count(result.fix, index) > 0) problem.priors[index] *= 100;
    if (!failing[index] || floor[index]) problem.priors[index] = 1e-6;
  }
  for (const LoggedTrial& seen : search.log.entries({})) {
    const Mix mix = mix_of_text(seen.mix);
    if (seen.verdict == Verdict::pass && !seen.only_failing_tests && is_within(floor, mix) && is_within(mix, failing))
      problem.known.push_back({mix, Verdict::pass});
  }
  const auto bounded = [&](Mix mix) {
    for (std::size_t index = 0; index < mix.size(); ++index)
      mix[index] = (mix[index] && failing[index]) || floor[index];
    return mix;
  };
  const search::Shrunk least = search.log.search(search::shrink_failure, stage, problem,
                                                 [&](const Mix& mix) { return search.sides.question(bounded(mix)); });
  Indices cause;
  for (const std::size_t index : least.deltas) {
    const auto needs_it = [&](std::size_t other) {
      return !problem.needs.empty() && std::ranges::count(problem.needs[other], index) > 0;
    };
    if (failing[index] && !floor[index] && std::ranges::none_of(least.deltas, needs_it)) cause.push_back(index);
  }
  if (!least.minimal || cause.empty()) return std::nullopt;
  const Question alone = search.sides.question(mix_with(search, result, cause));
  const std::size_t runs = 2 + std::min<std::size_t>(problem.confirm, 3);
  while (search.log.entries(stage, alone.mix).size() < runs && !search.log.is_stopped()) search.log.ask(stage, {alone});
  const std::size_t failures = search.log.tally(stage, alone.mix).failures;
  return failures >= runs && failures == search.log.entries(stage, alone.mix).size() ? std::optional(cause)
                                                                                     : std::nullopt;
}

Strings tests_failing_in(const std::vector<LoggedTrial>& runs, const Strings& among) {
  Strings names;
  for (const LoggedTrial& trial : runs) {
    if (trial.verdict != Verdict::fail || !trial.failure) continue;
    for (const FailedTest& test : trial.failure->tests) {
      if (std::ranges::count(among, test.name) > 0) add_once(names, test.name);
    }
  }
  return names;
}

}  // namespace

// The first search ends once a fix passes. A test that needs a cause and one more delta is cured by that fix too, and
// so has had no cause named.
void explain_each_test(const Search& search, const search::Result& result, const Failure& failure,
                       Narrowing& narrowing) {
  Bisection& bisection = search.bisection;
  Strings open;
  for (const FailedTest& test : failure.tests) add_once(open, test.name);
  if (open.empty()) return;
  const Strings all = open;
  const auto note_tests = [&](const Strings& names) {
    bisection.cause_tests.push_back(names);
    return std::erase_if(open, [&](const std::string& name) { return std::ranges::count(names, name) > 0; }) > 0;
  };
  for (const Indices& cause : result.causes) {
    note_tests(tests_failing_in(search.log.whole_entries({}, mix_text(mix_with(search, result, cause))), all));
  }
  if (result.flaky || all.size() > most_logged_tests) return;
  const Mix bad(search.sides.deltas().size(), true);
  for (std::size_t round = 0; !open.empty() && round < most_further_searches; ++round) {
    Judge judge = search.log.judge().for_tests(open);
    TrialLog log = search.log.under(judge, {}, mix_text(bad));
    const Search for_tests{search.sides, log, search.problem, bisection};
    const Stage stage{Stage::Kind::tests, {}, round};
    const std::optional<Indices> deltas = find_one_cause(for_tests, result, stage, bad);
    if (!deltas) return;
    Cause cause = cause_of(for_tests, result, *deltas, stage);
    narrowing.narrow(cause, bisection.causes.size(), log);
    bisection.causes.push_back(cause.deltas());
    bisection.cause_runs.push_back(cause.runs);
    if (!note_tests(tests_failing_in(log.entries(stage, mix_text(mix_with(search, result, *deltas))), open))) return;
  }
}

// A fix that takes back more than the causes shows that something else fails once they are gone. That failure gets a
// judge of its own and a search among the deltas that are left. Its cause is then taken back too, until the rest
// passes.
void search_further(const Search& search, const search::Result& result, Narrowing& narrowing) {
  if (result.flaky || search.log.judge().seeks_wrong_result()) return;
  Bisection& bisection = search.bisection;
  Indices gone;
  const auto take_back = [&](const Indices& cause) {
    const Mix whole = search::applied(search.problem, cause);
    const std::size_t before = gone.size();
    std::ranges::copy_if(result.fix, std::back_inserter(gone), [&](std::size_t index) { return whole[index]; });
    if (gone.size() == before) gone.push_back(cause.front());
  };
  std::ranges::for_each(result.causes, take_back);
  for (std::size_t round = 0; round < most_further_searches; ++round) {
    const Mix rest = search::taken_back(search.problem, gone);
    const Question question = search.sides.question(rest);
    const std::vector<LoggedTrial> earlier = search.log.whole_entries({}, question.mix);
    if (!earlier.empty() && !earlier.back().failure) return;

    Judge judge = search.log.judge().for_another_failure();
    const Stage stage{Stage::Kind::further, {}, round};
    TrialLog log = search.log.under(judge, stage, question.mix);
    const std::optional<Failure> failure = log.learn_failure(question);
    if (!failure) return;
    const Search behind{search.sides, log, search.problem, bisection};
    const std::optional<Indices> deltas = find_one_cause(behind, result, stage, rest);
    if (!deltas) return;
    Cause cause = cause_of(behind, result, *deltas, stage);
    narrowing.narrow(cause, bisection.causes.size() + round, log);
    bisection.further.push_back({*failure, cause.deltas()});
    take_back(*deltas);
  }
}

}  // namespace reprobox

#include "runner/trial/judge/all_tests.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

using search::Indices;

enum class Must { fail, pass, not_fail };

struct Claim {
  Must must;
  Question question;
};

using Claims = std::vector<Claim>;

bool left_tests_out(const TrialLog& log, const Stage& stage) {
  return std::ranges::any_of(log.entries(stage), &LoggedTrial::only_failing_tests);
}

void go_back_to_all_tests(TrialLog& log, const Stage& stage) {
  progress::note("The failing tests alone gave no answer that holds for the suite. Going on with all tests.");
  log.judge().insist_on_all_tests();
  log.strike_out([&](const LoggedTrial& trial) { return trial.stage == stage && trial.only_failing_tests; });
}

// False too if no more trials may run.
bool suite_confirms(TrialLog& log, const Stage& stage, const Claims& claims) {
  for (const auto& [must, question] : claims) {
    progress::status("Checking the answer with all tests");
    const std::optional<Verdict> verdict = log.verdict_despite_time_limit(stage, question);
    if (!verdict) return false;
    if (must == Must::pass ? verdict == Verdict::pass : (verdict == Verdict::fail) == (must == Must::fail)) continue;
    go_back_to_all_tests(log, stage);
    return false;
  }
  return true;
}

// That `members` fail beside `kept` and, if they are said to be minimal, that each of them is needed.
void add_claims(const search::Problem& problem, const TrialLog::QuestionFor& question_for, const Indices& members,
                const Indices& kept, bool is_minimal, Claims& claims) {
  const auto mix_of = [&](Indices deltas) {
    deltas.insert(deltas.end(), kept.begin(), kept.end());
    return search::applied(problem, deltas);
  };
  const search::Mix whole = mix_of(members);
  claims.push_back({Must::fail, question_for(whole)});
  if (!is_minimal || members.size() == 1) return;
  for (const std::size_t member : members) {
    Indices rest = members;
    std::erase(rest, member);
    if (const search::Mix part = mix_of(rest); part != whole) claims.push_back({Must::not_fail, question_for(part)});
  }
}

Indices all_deltas(const search::Problem& problem) {
  Indices all(problem.priors.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

// The failing tests alone rule nothing out, but what they point to comes first.
search::Result stopped_search(const search::Problem& problem, const Indices& likeliest) {
  const std::set<std::size_t> first(likeliest.begin(), likeliest.end());
  Indices suspects = all_deltas(problem);
  std::stable_partition(suspects.begin(), suspects.end(), [&](std::size_t index) { return first.contains(index); });
  return {.stopped = true, .suspects = suspects};
}

}  // namespace

search::Result checked_with_all_tests(TrialLog& log, const Stage& stage, const search::Problem& problem,
                                      const TrialLog::QuestionFor& question_for, search::Result found) {
  if (!left_tests_out(log, stage)) return found;
  if (found.stopped) return stopped_search(problem, found.suspects);
  // One run of the suite cannot confirm a rate, and the tests may be flaky only when they run alone.
  if (found.status != Status::found || found.flaky) {
    go_back_to_all_tests(log, stage);
    return stopped_search(problem, {});
  }
  Claims claims{{Must::pass, question_for(search::taken_back(problem, found.fix))}};
  Indices members;
  for (const Indices& cause : found.causes) {
    add_claims(problem, question_for, cause, found.kept, true, claims);
    members.insert(members.end(), cause.begin(), cause.end());
  }
  return suite_confirms(log, stage, claims) ? found : stopped_search(problem, members);
}

search::Shrunk checked_with_all_tests(TrialLog& log, const Stage& stage, const search::Problem& problem,
                                      const TrialLog::QuestionFor& question_for, search::Shrunk found) {
  const Indices all = all_deltas(problem);
  if ((!found.minimal && found.deltas.size() == all.size()) || !left_tests_out(log, stage)) return found;
  Claims claims;
  add_claims(problem, question_for, found.deltas, {}, found.minimal, claims);
  return suite_confirms(log, stage, claims) ? found : search::Shrunk{.deltas = all};
}

// The two ends of the row are known already.
search::Boundary checked_with_all_tests(TrialLog& log, const Stage& stage, const search::OrderedProblem& problem,
                                        const std::function<Question(std::size_t)>& question_at,
                                        search::Boundary found) {
  if (found.stopped || !left_tests_out(log, stage)) return found;
  const std::size_t last = problem.positions - 1;
  Claims claims;
  if (found.last_good > 0) claims.push_back({Must::pass, question_at(found.last_good)});
  if (found.first_bad < last) claims.push_back({Must::fail, question_at(found.first_bad)});
  return suite_confirms(log, stage, claims) ? found : search::Boundary{.first_bad = last, .stopped = true};
}

}  // namespace reprobox

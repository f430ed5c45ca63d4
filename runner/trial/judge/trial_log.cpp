#include "runner/trial/judge/trial_log.hpp"

#include <algorithm>

#include "runner/model/ending.hpp"
#include "runner/trial/judge/all_tests.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

// Each holds up to 256 KiB of output.
constexpr std::size_t most_kept = 200;

// A long log of a large test suite must stay small enough to share.
Failure brief(Failure failure) {
  failure.excerpt.clear();
  if (failure.tests.size() > most_logged_tests) failure.tests.resize(most_logged_tests);
  for (FailedTest& test : failure.tests) test = {.name = test.name};
  failure.message = printable_line(failure.message, 300);
  return failure;
}

}  // namespace

TrialLog::TrialLog(Judge& judge, std::vector<LoggedTrial>& entries, LogWriter writer, Stage failing_stage,
                   std::string failing_mix)
    : judge_(judge),
      entries_(entries),
      writer_(std::move(writer)),
      failing_stage_(std::move(failing_stage)),
      failing_mix_(std::move(failing_mix)) {}

TrialLog TrialLog::under(Judge& judge, Stage failing_stage, std::string failing_mix) const {
  return {judge, entries_, writer_, std::move(failing_stage), std::move(failing_mix)};
}

std::vector<Verdict> TrialLog::ask(const Stage& stage, const std::vector<Question>& questions) {
  if (is_out_of_time()) return {};
  std::vector<Trial> trials;
  std::vector<bool> hurried;
  std::vector<bool> is_runnable;
  for (const Question& question : questions) {
    try {
      trials.push_back(question.trial());
      if (leaves_tests_out(question)) trials.back().only_tests = judge_.chosen_tests();
      hurried.push_back(question.hurried);
      is_runnable.push_back(true);
    } catch (const Error& error) {
      if (error.fault() != Fault::environment || question.is_good_side) throw;
      is_runnable.push_back(false);
    }
  }
  const std::vector<JudgedTrial> results = judge_.run(trials, hurried);
  std::vector<Verdict> verdicts;
  for (std::size_t i = 0, next = 0; i < questions.size() && (!is_runnable[i] || next < results.size()); ++i) {
    const JudgedTrial& judged = is_runnable[i] ? results[next] : JudgedTrial();
    if (questions[i].is_good_side) require_built(judged.result);
    add(stage, questions[i], judged);
    if (judged.failure) keep({stage, questions[i].mix, trials[next], judged.result}, judged.verdict);
    verdicts.push_back(judged.verdict);
    if (is_runnable[i]) ++next;
  }
  const bool had_changed = std::exchange(has_changed_, false);
  if (judge_.take_revision()) {
    strike_out_other_failures();
    judge_again();
  }
  for (const JudgedTrial& extra : judge_.take_extra_runs()) add(failing_stage_, {failing_mix_}, extra);
  // A pass that took about as long as an earlier trial was allowed to shows that that one may have been no hang.
  const Seconds slowest = judge_.slowest_pass();
  strike_out([&](const LoggedTrial& trial) { return trial.cut_short && trial.seconds < 2 * slowest; });
  if (has_changed_) verdicts.clear();
  has_changed_ |= had_changed;
  return verdicts;
}

bool TrialLog::leaves_tests_out(const Question& question) const {
  return question.may_leave_tests_out && !judge_.chosen_tests().empty();
}

void TrialLog::add(const Stage& stage, const Question& question, const JudgedTrial& judged) {
  LoggedTrial entry = logged(stage, question.mix, judged);
  entry.only_failing_tests = leaves_tests_out(question);
  if (question.is_good_side && judged.failure) entry.failure->excerpt = judged.failure->excerpt;
  if (judged.verdict == Verdict::pass && !entry.only_failing_tests) {
    if (question.is_good_side && !good_stdout_) good_stdout_ = judged.result.outcome.out_sha256;
    entry.other_stdout = good_stdout_ && good_stdout_ != judged.result.outcome.out_sha256;
  }
  writer_.append(entries_.emplace_back(std::move(entry)));
}

void TrialLog::keep(Kept trial, Verdict verdict) {
  const auto is_of_its_mix = [&](const Kept& other) { return other.stage == trial.stage && other.mix == trial.mix; };
  const bool is_the_failing_side = trial.stage == failing_stage_ && trial.mix == failing_mix_;
  if (verdict == Verdict::fail && (is_the_failing_side || std::ranges::any_of(failed_, is_of_its_mix))) return;
  std::vector<Kept>& kept = verdict == Verdict::fail ? failed_ : unresolved_;
  if (kept.size() < most_kept) kept.push_back(std::move(trial));
}

// A trial may have had in common with the failing side only output that has since turned out to be harmless.
void TrialLog::strike_out_other_failures() {
  std::erase_if(failed_, [&](const Kept& earlier) {
    if (!judge_.is_another_failure(earlier.trial, earlier.result)) return false;
    strike_out([&](const LoggedTrial& trial) {
      return trial.verdict == Verdict::fail && trial.mix == earlier.mix && trial.stage == earlier.stage;
    });
    return true;
  });
}

// A trial may have differed from the failing side only in output that has since turned out to be harmless.
void TrialLog::judge_again() {
  const std::size_t changed = std::erase_if(unresolved_, [&](const Kept& earlier) {
    const auto entry = std::ranges::find_if(entries_, [&](const LoggedTrial& trial) {
      return trial.verdict == Verdict::unresolved && trial.mix == earlier.mix && trial.stage == earlier.stage &&
             trial.only_failing_tests != earlier.trial.only_tests.empty();
    });
    if (entry == entries_.end()) return false;
    const std::optional<JudgedTrial> judged = judge_.judge(earlier.trial, earlier.result);
    if (!judged || judged->verdict != Verdict::fail) return false;
    entry->verdict = Verdict::fail;
    return true;
  });
  if (changed == 0) return;
  has_changed_ = true;
  writer_.rewrite();
}

void TrialLog::strike_out(const std::function<bool(const LoggedTrial&)>& is_doubtful) {
  if (std::erase_if(entries_, is_doubtful) == 0) return;
  has_changed_ = true;
  writer_.rewrite();
}

std::optional<bool> TrialLog::passes(const Stage& stage, const Question& question, std::size_t runs) {
  while (true) {
    const std::vector<LoggedTrial> past = whole_entries(stage, question.mix);
    if (std::ranges::any_of(past, [](const LoggedTrial& trial) { return trial.verdict != Verdict::pass; }))
      return false;
    if (past.size() >= runs) return true;
    if (is_stopped()) return std::nullopt;
    ask(stage, {question});
  }
}

std::optional<Verdict> TrialLog::verdict_on(const Stage& stage, const Question& question) {
  passes(stage, question);
  const std::vector<LoggedTrial> past = whole_entries(stage, question.mix);
  if (std::ranges::count(past, Verdict::fail, &LoggedTrial::verdict) > 0) return Verdict::fail;
  return past.empty() ? std::nullopt : std::optional(past.back().verdict);
}

std::optional<Verdict> TrialLog::verdict_despite_time_limit(const Stage& stage, const Question& question) {
  const std::optional<Seconds> limit = std::exchange(time_limit_, std::nullopt);
  const std::optional<Verdict> verdict = verdict_on(stage, question);
  time_limit_ = limit;
  return verdict;
}

std::optional<Failure> TrialLog::learn_failure(const Question& question) {
  std::optional<Trial> trial;
  try {
    trial = question.trial();
  } catch (const Error& error) {
    if (error.fault() != Fault::environment) throw;
    return std::nullopt;
  }
  std::vector<JudgedTrial> results = judge_.run({*trial});
  if (results.empty()) return std::nullopt;
  JudgedTrial& judged = results[0];
  add(failing_stage_, question, judged);
  if (judged.verdict != Verdict::fail) return std::nullopt;
  if (judge_.traces_failures()) judge_.trace_failing_side(*trial, judged.result.outcome);
  judged.failure->signal = judged.result.outcome.signal;
  return judged.failure;
}

search::Problem TrialLog::resumed(const Stage& stage, search::Problem problem) const {
  problem.width = judge_.runner().width();
  for (search::Observation& seen : observations(stage)) {
    if (seen.mix.size() == problem.priors.size()) problem.known.push_back(std::move(seen));
  }
  return problem;
}

search::Oracle TrialLog::oracle(const Stage& stage, const QuestionFor& question_for) {
  return [this, stage, question_for](std::span<const search::Probe> probes, const search::Progress& state) {
    const TrialRunner& runner = judge_.runner();
    const double rounds = std::max(1.0, static_cast<double>(runner.count()) / static_cast<double>(runner.width()));
    progress::status(fmt::format("{} so far; {} left; about {} to go", counted(runner.count(), "trial"),
                                 counted(state.suspects, "suspect"),
                                 format_duration(runner.elapsed() / rounds * state.rounds_left)));
    std::vector<Question> questions;
    for (const search::Probe& probe : probes) {
      Question& question = questions.emplace_back(question_for(probe.mix));
      question.hurried = !probe.confirms;
      question.may_leave_tests_out = true;
    }
    return ask(stage, questions);
  };
}

template <typename Result>
Result TrialLog::search(Result (*algorithm)(const search::Problem&, const search::Oracle&), const Stage& stage,
                        const search::Problem& problem, const QuestionFor& question_for) {
  return until_settled([&] {
    return checked_with_all_tests(*this, stage, problem, question_for,
                                  algorithm(resumed(stage, problem), oracle(stage, question_for)));
  });
}

template search::Result TrialLog::search(decltype(search::find_causes), const Stage&, const search::Problem&,
                                         const QuestionFor&);
template search::Shrunk TrialLog::search(decltype(search::find_subset), const Stage&, const search::Problem&,
                                         const QuestionFor&);

void TrialLog::limit_time(std::optional<Seconds> time) {
  clock_ = {};
  time_limit_ = time;
}

std::vector<LoggedTrial> TrialLog::entries(const Stage& stage) const {
  std::vector<LoggedTrial> found;
  std::ranges::copy_if(entries_, std::back_inserter(found),
                       [&](const LoggedTrial& trial) { return trial.stage == stage; });
  return found;
}

std::vector<LoggedTrial> TrialLog::entries(const Stage& stage, const std::string& mix) const {
  std::vector<LoggedTrial> found;
  std::ranges::copy_if(entries_, std::back_inserter(found),
                       [&](const LoggedTrial& trial) { return trial.mix == mix && trial.stage == stage; });
  return found;
}

std::vector<LoggedTrial> TrialLog::whole_entries(const Stage& stage, const std::string& mix) const {
  std::vector<LoggedTrial> found = entries(stage, mix);
  std::erase_if(found, [](const LoggedTrial& trial) { return trial.only_failing_tests; });
  return found;
}

std::vector<search::Observation> TrialLog::observations(const Stage& stage) const {
  std::vector<search::Observation> found;
  for (const LoggedTrial& trial : entries_) {
    if (trial.stage == stage) found.push_back({mix_of_text(trial.mix), trial.verdict, trial.cut_short});
  }
  return found;
}

Tally TrialLog::tally(const Stage& stage, const std::string& mix) const {
  Tally tally;
  for (const LoggedTrial& trial : entries(stage, mix)) {
    if (trial.verdict != Verdict::unresolved) ++tally.runs;
    if (trial.verdict == Verdict::fail) ++tally.failures;
  }
  return tally;
}

LoggedTrial logged(const Stage& stage, const std::string& mix, const JudgedTrial& judged) {
  const sandbox::Outcome& outcome = judged.result.outcome;
  const bool ran = outcome.kind != sandbox::Kind::error;
  const bool started = ran && judged.result.phase == Phase::script;
  LoggedTrial trial{stage,
                    mix,
                    judged.verdict,
                    started ? outcome_words(outcome, judged.failure) : "not built",
                    outcome.duration,
                    judged.cut_short,
                    judged.result.node,
                    ran};
  if (judged.failure) trial.failure = brief(*judged.failure);
  return trial;
}

}  // namespace reprobox

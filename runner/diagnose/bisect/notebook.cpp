#include "runner/diagnose/bisect/notebook.hpp"

#include "runner/diagnose/evidence/last_words.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox {

using search::Verdict;

std::vector<Verdict> Notebook::ask(const std::string& stage, const std::vector<Question>& questions) {
  std::vector<Trial> trials;
  std::vector<bool> hurried;
  std::vector<bool> is_runnable;
  for (const Question& question : questions) {
    try {
      trials.push_back(question.trial());
      hurried.push_back(question.hurried);
      is_runnable.push_back(true);
    } catch (const Error& error) {
      if (error.fault() != Fault::environment || question.must_build) throw;
      is_runnable.push_back(false);
    }
  }
  const std::vector<Finding> findings = examiner_.examine(std::move(trials), hurried);
  const Finding not_built{Verdict::unresolved};
  std::vector<Verdict> verdicts;
  auto next = findings.begin();
  for (std::size_t i = 0; i < questions.size() && (!is_runnable[i] || next != findings.end()); ++i) {
    const Finding& finding = is_runnable[i] ? *next++ : not_built;
    if (questions[i].must_build) require_built(finding.result.outcome);
    save_(log_.emplace_back(logged(stage, questions[i].mix, finding)));
    if (questions[i].must_build && finding.verdict == Verdict::unresolved) {
      const std::string words = evidence::last_words(finding.result.outcome);
      other_failure_of_an_end_ = log_.back().outcome + (words.empty() ? "" : ": " + printable_line(words, 200));
    }
    verdicts.push_back(finding.verdict);
  }
  return strike_out_hasty_hangs() ? std::vector<Verdict>() : verdicts;
}

// A pass that took about as long as an earlier trial was allowed to shows that that one may have been no hang.
bool Notebook::strike_out_hasty_hangs() {
  const Seconds slowest = examiner_.lessons().slowest_pass.value_or(Seconds());
  return std::erase_if(log_, [&](const LoggedTrial& trial) { return trial.cut_short && trial.seconds < 2 * slowest; }) >
         0;
}

search::Result Notebook::search(const std::string& stage, const search::Problem& problem,
                                const std::function<Question(const search::Mix&)>& question_for) {
  const auto oracle = [&](std::span<const search::Probe> probes, const search::Progress& progress) {
    show_progress(progress);
    std::vector<Question> questions;
    for (const search::Probe& probe : probes) {
      questions.push_back(question_for(probe.mix));
      questions.back().hurried = !probe.confirms;
    }
    return ask(stage, questions);
  };
  while (true) {
    search::Problem resumed = problem;
    resumed.width = examiner_.lab().width();
    std::ranges::move(observations(stage), std::back_inserter(resumed.known));
    search::Result result = search::find_causes(resumed, oracle);
    if (!result.stopped || examiner_.lab().stopped()) return result;
  }
}

void Notebook::show_progress(const search::Progress& progress) {
  const Lab& lab = examiner_.lab();
  const double rounds = std::max(1.0, static_cast<double>(lab.count()) / static_cast<double>(lab.width()));
  progress::status(fmt::format("{} so far; {} left; about {} to go", counted(lab.count(), "trial"),
                               counted(progress.suspects, "suspect"),
                               format_duration(lab.elapsed() / rounds * progress.rounds_left)));
}

std::vector<LoggedTrial> Notebook::entries(const std::string& stage) const {
  std::vector<LoggedTrial> found;
  std::ranges::copy_if(log_, std::back_inserter(found), [&](const LoggedTrial& trial) { return trial.stage == stage; });
  return found;
}

std::vector<search::Observation> Notebook::observations(const std::string& stage) const {
  std::vector<search::Observation> found;
  for (const LoggedTrial& trial : entries(stage)) {
    search::Mix mix;
    for (const char digit : trial.mix) mix.push_back(digit == '1');
    found.push_back({std::move(mix), verdict_of(trial), trial.cut_short});
  }
  return found;
}

Tally Notebook::tally(const std::string& stage, const std::string& mix) const {
  Tally tally;
  for (const LoggedTrial& trial : log_) {
    if (trial.stage != stage || trial.mix != mix || verdict_of(trial) == Verdict::unresolved) continue;
    ++tally.runs;
    if (verdict_of(trial) == Verdict::fail) ++tally.failures;
  }
  return tally;
}

std::string mix_text(const search::Mix& mix) {
  std::string text;
  for (const bool applied : mix) text += applied ? '1' : '0';
  return text;
}

Verdict verdict_of(const LoggedTrial& trial) {
  return trial.verdict == "pass" ? Verdict::pass : trial.verdict == "fail" ? Verdict::fail : Verdict::unresolved;
}

LoggedTrial logged(const std::string& stage, const std::string& mix, const Finding& finding) {
  const sandbox::Outcome& outcome = finding.result.outcome;
  const char* verdict = finding.verdict == Verdict::pass   ? "pass"
                        : finding.verdict == Verdict::fail ? "fail"
                                                           : "unresolved";
  const std::string words = outcome.kind == sandbox::Kind::error
                                ? "not built"
                                : signature_of(outcome).signal.value_or(outcome_words(outcome));
  return {stage, mix, verdict, words, outcome.duration, finding.cut_short, finding.result.node};
}

void require_built(const sandbox::Outcome& outcome) {
  if (outcome.kind == sandbox::Kind::error) throw Error(Fault::environment, outcome.error, outcome.remedy);
}

}  // namespace reprobox

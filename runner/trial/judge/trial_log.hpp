// Runs the trials that a search asks for, and logs each as it ends. The log is all that a stopped search goes on from.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runner/trial/judge/judge.hpp"

namespace reprobox {

struct Question {
  std::string mix;               // as the log spells it
  std::function<Trial()> trial;  // an environment fault makes the answer unresolved
  bool hurried = false;
  bool is_good_side = false;  // if that cannot be built, it is thrown
  // It runs only the judge's chosen tests, if there are any. What follows from it must be checked_with_all_tests().
  bool may_leave_tests_out = false;
};

// Keeps a log on disk.
struct LogWriter {
  std::function<void(const LoggedTrial&)> append;
  std::function<void()> rewrite;  // once earlier entries have changed
};

class TrialLog {
 public:
  using QuestionFor = std::function<Question(const search::Mix&)>;

  // The judge's own runs of the failing side are logged as `failing_mix` of `failing_stage`.
  TrialLog(Judge& judge, std::vector<LoggedTrial>& entries, LogWriter writer, Stage failing_stage,
           std::string failing_mix);
  // The same entries, with the verdicts of new ones given by another judge.
  TrialLog under(Judge& judge, Stage failing_stage, std::string failing_mix) const;

  Judge& judge() { return judge_; }

  // Fewer verdicts than questions mean that no more trials may run, or that earlier verdicts had to change.
  std::vector<Verdict> ask(const Stage& stage, const std::vector<Question>& questions);
  // Runs a trial until the log has `runs` of it or one that does not pass. Whether they all passed; nothing if stopped.
  std::optional<bool> passes(const Stage& stage, const Question& question, std::size_t runs = 1);
  // The verdict on a trial, from the log if it is there. Like passes(), it goes only by runs of all tests.
  std::optional<Verdict> verdict_on(const Stage& stage, const Question& question);
  std::optional<Verdict> verdict_despite_time_limit(const Stage& stage, const Question& question);

  // Runs the failing side for a judge that has yet to see it. Nothing if it does not fail.
  std::optional<Failure> learn_failure(const Question& question);

  // Calls `search`, which reads the log and asks for trials, again for as long as earlier verdicts change under it.
  template <typename Search>
  auto until_settled(const Search& search) {
    while (true) {
      has_changed_ = false;
      auto result = search();
      if (!has_changed_ || is_stopped()) return result;
    }
  }
  // Runs one of the searches over a stage's mixes, going on from the trials that the log has.
  template <typename Result>
  Result search(Result (*algorithm)(const search::Problem&, const search::Oracle&), const Stage& stage,
                const search::Problem& problem, const QuestionFor& question_for);

  // No trial starts once this much more time has gone by. Nothing lifts the limit.
  void limit_time(std::optional<Seconds> time);
  bool is_out_of_time() const { return time_limit_ && clock_.elapsed() > *time_limit_; }
  bool is_stopped() const { return is_out_of_time() || judge_.runner().stopped(); }

  // Forgets the trials that `is_doubtful` picks, so that they are run again.
  void strike_out(const std::function<bool(const LoggedTrial&)>& is_doubtful);

  std::vector<LoggedTrial> entries(const Stage& stage) const;
  std::vector<LoggedTrial> entries(const Stage& stage, const std::string& mix) const;
  // Of those, the ones that ran all tests.
  std::vector<LoggedTrial> whole_entries(const Stage& stage, const std::string& mix) const;
  std::vector<search::Observation> observations(const Stage& stage) const;
  Tally tally(const Stage& stage, const std::string& mix) const;

 private:
  // A trial of this command, kept whole so that it can be judged again.
  struct Kept {
    Stage stage;
    std::string mix;
    Trial trial;
    TrialResult result;
  };

  void add(const Stage& stage, const Question& question, const JudgedTrial& judged);
  bool leaves_tests_out(const Question& question) const;
  void keep(Kept trial, Verdict verdict);
  void judge_again();
  void strike_out_other_failures();
  search::Problem resumed(const Stage& stage, search::Problem problem) const;
  search::Oracle oracle(const Stage& stage, const QuestionFor& question_for);

  Judge& judge_;
  std::vector<LoggedTrial>& entries_;
  LogWriter writer_;
  Stage failing_stage_;
  std::string failing_mix_;
  std::vector<Kept> unresolved_;
  std::vector<Kept> failed_;  // one for each mix
  std::optional<std::string> good_stdout_;
  bool has_changed_ = false;
  Stopwatch clock_;
  std::optional<Seconds> time_limit_;
};

LoggedTrial logged(const Stage& stage, const std::string& mix, const JudgedTrial& judged);

}  // namespace reprobox

// Puts a search's questions to the examiner, and writes every answer down at once.
#pragma once

#include <functional>

#include "runner/diagnose/bisect/examiner.hpp"
#include "runner/formats/record/record.hpp"

namespace reprobox {

struct Question {
  std::string mix;               // as the log spells it
  std::function<Trial()> trial;  // an environment fault makes the answer unresolved
  bool hurried = false;
  bool must_build = false;  // one of the two ends: if it cannot be built, that is thrown
};

class Notebook {
 public:
  using Save = std::function<void(const LoggedTrial&)>;

  Notebook(Examiner& examiner, std::vector<LoggedTrial>& log, Save save)
      : examiner_(examiner), log_(log), save_(std::move(save)) {}

  Examiner& examiner() { return examiner_; }

  // Fewer verdicts than questions mean that the lab has stopped, or that earlier ones had to be struck out.
  std::vector<search::Verdict> ask(const std::string& stage, const std::vector<Question>& questions);

  // Runs a search over one stage's mixes, going on from the trials that the log already has.
  search::Result search(const std::string& stage, const search::Problem& problem,
                        const std::function<Question(const search::Mix&)>& question_for);

  std::vector<LoggedTrial> entries(const std::string& stage) const;
  std::vector<search::Observation> observations(const std::string& stage) const;
  Tally tally(const std::string& stage, const std::string& mix) const;
  // How an end failed in another way, if one did in this command: "exit 1: no such file".
  const std::string& other_failure_of_an_end() const { return other_failure_of_an_end_; }

 private:
  bool strike_out_hasty_hangs();
  void show_progress(const search::Progress& progress);

  Examiner& examiner_;
  std::vector<LoggedTrial>& log_;
  Save save_;
  std::string other_failure_of_an_end_;
};

std::string mix_text(const search::Mix& mix);
search::Verdict verdict_of(const LoggedTrial& trial);
LoggedTrial logged(const std::string& stage, const std::string& mix, const Finding& finding);

// Throws the reason why the trial's environment could not be built, if it could not.
void require_built(const sandbox::Outcome& outcome);

}  // namespace reprobox

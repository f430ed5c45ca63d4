// Turns trials into verdicts: a pass, the failure that is being looked for, or something else.
#pragma once

#include <map>
#include <optional>

#include "runner/diagnose/bisect/signature.hpp"
#include "runner/formats/manifest/expect.hpp"
#include "runner/search/search.hpp"
#include "runner/trial/executor/lab.hpp"

namespace reprobox {

struct Finding {
  search::Verdict verdict;
  TrialResult result;
  bool cut_short = false;  // taken for a hang before its full timeout
};

// What the examiner has learnt. A record keeps it, so that a search can go on.
struct Lessons {
  std::optional<Signature> failure;
  std::optional<std::string> good_stdout;  // its hash, under `differs: stdout`
  std::optional<Seconds> slowest_pass;
};

REPROBOX_DECLARE_JSON(Lessons);

class Examiner {
 public:
  Examiner(Lab& lab, Expect expect, Lessons lessons = {})
      : lab_(lab), expect_(std::move(expect)), lessons_(std::move(lessons)) {}

  const Lessons& lessons() const { return lessons_; }
  Lab& lab() { return lab_; }

  // Runs the trials untraced; fewer findings mean that the lab has stopped. The first failure that meets `expect`
  // becomes the one to look for, so the bad side goes first. Where that is a hang, `hurried` trials wait less.
  std::vector<Finding> examine(std::vector<Trial> trials, const std::vector<bool>& hurried = {});
  // The same for a trial that has run. Nothing if the verdict needs a traced run, and the lab refuses that.
  std::optional<Finding> finding_of(const Trial& trial, TrialResult result);
  // Whether that verdict will be a pass. It runs no trial, so it may be asked while others run.
  bool passes(const Trial& trial, const sandbox::Outcome& outcome);

  // The stdout of this trial, if it passes, is from now on the right one.
  std::optional<Finding> learn_right_stdout(const Trial& trial);

  // Runs a failed trial again, traced, and adds the signal and the frames to `outcome`. False if it never ended alike.
  bool add_evidence(Trial trial, sandbox::Outcome& outcome);

  // How long a hurried trial may take.
  Seconds short_wait(Seconds timeout) const;

 private:
  search::Verdict judge(const Trial& trial, sandbox::Outcome& outcome);
  bool meets_expect(const Trial& trial, const sandbox::Outcome& outcome);
  std::optional<std::string> signal_behind(const Trial& trial, const sandbox::Outcome& outcome);

  Lab& lab_;
  Expect expect_;
  Lessons lessons_;
  std::map<Signature, std::optional<std::string>> hidden_signals_;
};

}  // namespace reprobox

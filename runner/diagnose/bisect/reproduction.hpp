// Runs a record's own side, and gives the record its outcome.
#pragma once

#include "runner/diagnose/bisect/examiner.hpp"
#include "runner/formats/record/record.hpp"

namespace reprobox {

class Reproduction {
 public:
  // Under `differs: stdout` the record's lock must hold both sides.
  Reproduction(Examiner& examiner, Record& record);

  // Runs it `count` times, and returns how many did not pass. A record that has `repeat` gets that as it goes, so
  // an error loses no run.
  Tally repeat(std::size_t count);
  // Goes on until the failure shows, or it has had a fair chance to. `tries` replaces the default number.
  void seek_failure(std::optional<std::size_t> tries);
  // Takes up an earlier search's runs of this side, and its outcome.
  void resume(const Record& earlier);

  bool has_failed() const { return examiner_.lessons().failure.has_value(); }
  // Under `differs: stdout`: the good side was run and gave nothing to compare with.
  bool lacks_right_stdout() const { return reference_run_ && !examiner_.lessons().good_stdout; }
  bool was_traced() const { return has_evidence_; }
  // Whether a traced run failed in the same way.
  bool traced_alike() const { return traced_alike_; }
  std::size_t runs() const { return runs_; }

  // The runs that a search can start from, with no `mix` yet. Of very many, only the first are kept.
  const std::vector<LoggedTrial>& own_runs() const { return own_runs_; }
  const std::optional<Finding>& reference_run() const { return reference_run_; }

 private:
  void learn_right_stdout();
  // With a `total`, it shows the progress towards that.
  std::size_t run_batch(std::size_t count, std::size_t total = 0);
  void note_all(std::vector<TrialResult> results);
  void note(Finding finding);
  void add_evidence_once();

  Examiner& examiner_;
  Record& record_;
  Trial trial_;
  std::size_t runs_ = 0;
  std::size_t passes_ = 0;
  bool has_evidence_ = false;
  bool traced_alike_ = false;
  std::vector<LoggedTrial> own_runs_;
  std::optional<Finding> reference_run_;
};

}  // namespace reprobox

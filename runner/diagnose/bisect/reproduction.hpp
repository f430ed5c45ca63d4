// Runs a record's own side, and gives the record its outcome.
#pragma once

#include <optional>
#include <vector>

#include "runner/model/record.hpp"
#include "runner/trial/judge/judge.hpp"

namespace reprobox {

class Reproduction {
 public:
  // Under `differs` and `slower` the record's lock must hold both sides.
  Reproduction(Judge& judge, Record& record);

  // Runs it `count` times, and returns how many did not pass. A record that has `repeat` gets that as it goes, so
  // an error loses no run. A side whose script cannot start is run once.
  Tally repeat(std::size_t count);
  // Goes on until the failure shows, or it has had a fair chance to. `tries` replaces the default number.
  void seek_failure(std::optional<std::size_t> tries);
  // Takes up an earlier search's runs of this side, and its outcome.
  void resume(const Record& earlier);

  Judge& judge() const { return judge_; }
  bool has_failed() const { return judge_.knows_failure(); }
  // Throws the reason why its setup or one of its packages failed, if one did.
  void require_started() const;
  bool has_started() const { return !record_.failure || record_.failure->phase == Phase::script; }
  // Under `differs` and `slower`: the good side was run and gave nothing to compare with.
  bool lacks_reference() const { return good_run_ && judge_.criterion().lacks_reference(); }
  // Under `slower`: how long it took beside the good side, when last timed.
  const std::string& measurement() const { return measurement_; }
  // Whether a traced run might yet show a crash behind the exit status.
  bool may_hide_a_crash() const { return !was_traced_ && !(record_.outcome && record_.outcome->failed_alone); }
  // Whether a traced run failed in the same way.
  bool traced_alike() const { return traced_alike_; }

  std::size_t count() const { return count_; }
  // The runs that a search can start from, with no `mix` yet. Of very many, only the first are kept.
  const std::vector<LoggedTrial>& runs() const { return runs_; }
  const std::optional<JudgedTrial>& good_run() const { return good_run_; }

 private:
  void learn_reference();
  // With a `total`, it shows the progress towards that.
  std::size_t run_batch(std::size_t size, std::size_t total = 0);
  void note_all(std::vector<TrialResult> results);
  void note(JudgedTrial judged);
  void trace_once();

  Judge& judge_;
  Record& record_;
  Trial trial_;
  std::size_t count_ = 0;
  std::size_t passes_ = 0;
  bool was_traced_ = false;
  bool traced_alike_ = false;
  std::vector<LoggedTrial> runs_;
  std::optional<JudgedTrial> good_run_;
  std::string measurement_;
};

}  // namespace reprobox

// What makes a run that exits 0 right or wrong: nothing, its stdout, or the time that it takes.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runner/model/expect.hpp"
#include "runner/trial/executor/trial_runner.hpp"

namespace reprobox {

struct Assessment {
  bool is_wrong = false;
  std::string measurement;  // for people: "2.9 times as long as the good side (…)"
};

// By itself it is the plain criterion, under which every run that exits 0 is right. The others compare a run with runs
// of the good side, which they keep or make themselves.
class Criterion {
 public:
  virtual ~Criterion() = default;

  // Whether it has yet to be shown a run of the good side that exits 0.
  virtual bool lacks_reference() const { return false; }
  virtual void learn_reference(const Trial& /*good*/, const sandbox::Outcome& /*passed*/) {}
  // The hash of the right stdout, which a record keeps so that a search can go on.
  virtual std::optional<std::string> right_stdout() const { return std::nullopt; }

  // Whether it goes by time. A verdict then takes several runs, and no two trials run at once.
  virtual bool is_timed() const { return false; }
  // What one run tells at once, however it ended.
  virtual bool looks_wrong(const sandbox::Outcome& /*outcome*/) const { return false; }
  // Whether a run that does not exit 0 can be the failure that is looked for.
  virtual bool admits(const sandbox::Outcome& /*failed*/) const { return true; }

  // For a timed criterion, the verdict on a run that exited 0 or timed out. It runs more trials; if one of those goes
  // wrong in another way, that takes the place of `result`, and there is no verdict. `is_first` says that no failure
  // has been seen yet, so that a whole search would rest on this one.
  virtual std::optional<Assessment> assess(const Trial& /*trial*/, TrialResult& /*result*/, bool /*is_first*/) {
    return std::nullopt;
  }
};

std::unique_ptr<Criterion> make_criterion(TrialRunner& runner, const Expect& expect,
                                          std::optional<std::string> right_stdout);

}  // namespace reprobox

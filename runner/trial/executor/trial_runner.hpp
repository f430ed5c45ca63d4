// Runs a command's trials within its budget, and counts them.
#pragma once

#include <memory>
#include <optional>
#include <set>

#include "runner/trial/executor/executor.hpp"

namespace reprobox {

struct Budget {
  std::optional<std::size_t> trials;
  std::optional<Seconds> time;
};

class TrialRunner {
 public:
  // The time runs from the first trial, so that downloads and a cluster's queue do not use it up.
  TrialRunner(std::unique_ptr<Executor> executor, Budget budget) : executor_(std::move(executor)), budget_(budget) {}

  // The results in order. There are fewer than asked for once the budget is spent or Ctrl-C is pressed.
  std::vector<TrialResult> run(std::span<const Trial> trials);
  std::optional<TrialResult> run(const Trial& trial);
  // Hands over each result as its trial ends. `done` must run no trial.
  void run_each(std::span<const Trial> trials, const Executor::Done& done);

  // How many trials to hand over at once.
  std::size_t width() const { return is_serial_ ? 1 : executor_->width(); }
  void run_one_at_a_time() { is_serial_ = true; }
  // The time is looked at before each call, and not between its trials.
  bool has_time_limit() const { return budget_.time.has_value(); }
  // Executions of the script.
  std::size_t count() const { return count_; }
  Seconds elapsed() const { return clock_ ? clock_->elapsed() - executor_->time_queued() : Seconds(); }
  // Why a trial was refused, such as "stopped at --max-trials 20".
  const std::optional<std::string>& stopped() const { return stopped_; }
  // How many calls got fewer results than they asked for.
  std::size_t refusals() const { return refusals_; }
  // What the host did not allow in any of the trials.
  const std::set<sandbox::Missing>& missing() const { return missing_; }
  std::map<std::string, HostFacts> nodes() const { return executor_->nodes(); }

 private:
  std::size_t allowed(std::size_t wanted);

  std::unique_ptr<Executor> executor_;
  Budget budget_;
  std::optional<Stopwatch> clock_;
  std::size_t count_ = 0;
  std::size_t refusals_ = 0;
  bool is_serial_ = false;
  std::optional<std::string> stopped_;
  std::set<sandbox::Missing> missing_;
};

}  // namespace reprobox

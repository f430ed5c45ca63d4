#include "runner/trial/executor/trial_runner.hpp"

#include "sandbox/base/error.hpp"
#include "sandbox/base/interrupt.hpp"

namespace reprobox {

std::size_t TrialRunner::allowed(std::size_t wanted) {
  if (budget_.time && elapsed() >= *budget_.time) {
    stopped_ = fmt::format("stopped at --max-time {}", exact_duration(*budget_.time));
  }
  if (stopped_) return 0;
  if (!budget_.trials || count_ + wanted <= *budget_.trials) return wanted;
  stopped_ = fmt::format("stopped at --max-trials {}", *budget_.trials);
  return *budget_.trials - count_;
}

void TrialRunner::run_each(std::span<const Trial> trials, const Executor::Done& done) {
  const std::size_t wanted = trials.size();
  trials = trials.first(allowed(wanted));
  if (trials.size() < wanted) ++refusals_;
  if (!clock_) clock_.emplace();
  if (budget_.time) executor_->limit_time_queued(*budget_.time);
  try {
    interrupt::stop_if_asked();
    const std::size_t batch = is_serial_ ? 1 : trials.size();
    for (std::size_t first = 0; first < trials.size(); first += batch) {
      executor_->run(trials.subspan(first, batch), [&](std::size_t index, TrialResult result) {
        if (result.outcome.kind != sandbox::Kind::error) ++count_;
        missing_.insert(result.outcome.missing.begin(), result.outcome.missing.end());
        done(first + index, std::move(result));
      });
    }
  } catch (const Error& error) {
    if (error.fault() != Fault::interrupt) throw;
    stopped_ = first_line(error.what());
    ++refusals_;
  }
}

std::vector<TrialResult> TrialRunner::run(std::span<const Trial> trials) {
  std::vector<std::optional<TrialResult>> slots(trials.size());
  run_each(trials, [&](std::size_t index, TrialResult result) { slots[index] = std::move(result); });
  std::vector<TrialResult> results;
  for (std::optional<TrialResult>& slot : slots) {
    if (!slot) break;
    results.push_back(std::move(*slot));
  }
  return results;
}

std::optional<TrialResult> TrialRunner::run(const Trial& trial) {
  std::vector<TrialResult> results = run({&trial, 1});
  return results.empty() ? std::nullopt : std::optional(std::move(results[0]));
}

}  // namespace reprobox

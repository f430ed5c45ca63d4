#include "runner/trial/executor/local_executor.hpp"

#include <mutex>
#include <set>

#include "images/pins/build_failure.hpp"
#include "images/store/damage.hpp"
#include "runner/trial/executor/spec_maker.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/parallel.hpp"
#include "sandbox/base/step.hpp"

namespace reprobox {
namespace {

TrialResult ended_early(Phase phase, sandbox::Outcome outcome, const Error& error) {
  outcome.error = error.what();
  outcome.remedy = error.remedy();
  return {std::move(outcome), phase};
}

class LocalExecutor final : public Executor {
 public:
  LocalExecutor(images::Builder& builder, const Conditions& conditions, std::size_t width)
      : context_(builder.context()), maker_(builder, conditions), width_(width) {}

  std::size_t width() const override { return width_; }
  void run(std::span<const Trial> trials, const Done& done) override;

 private:
  TrialResult run_one(const Trial& trial);
  void rule_out_damage(Strings layers);

  images::Context& context_;
  SpecMaker maker_;
  std::size_t width_;
  std::mutex checked_mutex_;
  std::set<std::string> checked_layers_;
};

void LocalExecutor::run(std::span<const Trial> trials, const Done& done) {
  std::mutex reporting;
  for_each_index(trials.size(), width_, [&](std::size_t index) {
    TrialResult result = run_one(trials[index]);
    const std::scoped_lock lock(reporting);
    done(index, std::move(result));
  });
}

TrialResult LocalExecutor::run_one(const Trial& trial) {
  sandbox::Spec spec;
  try {
    const progress::Step step("Preparing a trial");
    spec = maker_.make(trial);
  } catch (const SetupFailure& failure) {
    return ended_early(Phase::setup, failure.outcome(), failure);
  } catch (const images::BuildFailure& failure) {
    return ended_early(Phase::build, failure.outcome(), failure);
  } catch (const Error& error) {
    if (error.fault() != Fault::environment) throw;
    return ended_early(Phase::build, {}, error);
  }
  const progress::Step step("Running a trial");
  sandbox::Outcome outcome = context_.launcher.run(spec);
  if (outcome.impossible) return {std::move(outcome), Phase::build};
  sandbox::require_started(outcome);
  if (outcome.kind != sandbox::Kind::pass) rule_out_damage(spec.layers);
  return {std::move(outcome)};
}

// A failure that a damaged store brought about would be pinned on some delta.
void LocalExecutor::rule_out_damage(Strings layers) {
  const std::scoped_lock lock(checked_mutex_);
  std::erase_if(layers, [&](const std::string& layer) { return !checked_layers_.insert(layer).second; });
  images::expect_undamaged(context_.store, layers);
}

}  // namespace

std::unique_ptr<Executor> make_local_executor(images::Builder& builder, const Conditions& conditions,
                                              std::size_t jobs) {
  return std::make_unique<LocalExecutor>(builder, conditions, jobs);
}

}  // namespace reprobox

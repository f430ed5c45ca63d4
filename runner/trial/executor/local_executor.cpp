#include "runner/trial/executor/local_executor.hpp"

#include <mutex>
#include <set>

#include "images/store/damage.hpp"
#include "runner/trial/executor/spec_maker.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/parallel.hpp"

namespace reprobox {
namespace {

class LocalExecutor final : public Executor {
 public:
  using MakeSpec = std::function<sandbox::Spec(const Trial&)>;

  LocalExecutor(images::Context& context, MakeSpec make_spec, std::size_t width)
      : context_(context), make_spec_(std::move(make_spec)), width_(width) {}

  std::size_t width() const override { return width_; }
  void run(std::span<const Trial> trials, const Done& done) override;

 private:
  sandbox::Outcome run_one(const Trial& trial);
  void rule_out_damage(Strings layers);

  images::Context& context_;
  MakeSpec make_spec_;
  std::size_t width_;
  std::mutex checked_mutex_;
  std::set<std::string> checked_layers_;
};

void LocalExecutor::run(std::span<const Trial> trials, const Done& done) {
  std::mutex reporting;
  for_each_index(trials.size(), width_, [&](std::size_t index) {
    sandbox::Outcome outcome = run_one(trials[index]);
    const std::scoped_lock lock(reporting);
    done(index, {std::move(outcome)});
  });
}

sandbox::Outcome LocalExecutor::run_one(const Trial& trial) {
  sandbox::Spec spec;
  try {
    spec = make_spec_(trial);
  } catch (const Error& error) {
    if (error.fault() != Fault::environment) throw;
    return {.error = error.what(), .remedy = error.remedy()};
  }
  sandbox::Outcome outcome = context_.launcher.run(spec);
  sandbox::require_started(outcome);
  if (outcome.kind != sandbox::Kind::pass) rule_out_damage(spec.layers);
  return outcome;
}

// A failure that a damaged store brought about would be pinned on some delta.
void LocalExecutor::rule_out_damage(Strings layers) {
  const std::scoped_lock lock(checked_mutex_);
  std::erase_if(layers, [&](const std::string& layer) { return !checked_layers_.insert(layer).second; });
  images::expect_undamaged(context_.store, layers);
}

}  // namespace

std::unique_ptr<Executor> make_local_executor(images::Builder& builder, const Record& record, std::size_t jobs) {
  LocalExecutor::MakeSpec make_spec;
  if (record.unconfined) {
    make_spec = [folder = record.manifest.folder](const Trial& trial) { return unconfined_spec(trial, folder); };
  } else {
    make_spec = std::bind_front(&SpecMaker::make, std::make_shared<SpecMaker>(builder, record.manifest));
  }
  return std::make_unique<LocalExecutor>(builder.context(), make_spec, jobs);
}

}  // namespace reprobox

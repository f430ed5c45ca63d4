// A kernel, to the first bad one that Debian serves between the two sides'.
#include "images/kernels/kernels.hpp"

#include <algorithm>

#include "images/apt/control.hpp"
#include "runner/diagnose/refine/refiner.hpp"
#include "runner/trial/executor/machine.hpp"

namespace reprobox {
namespace {

class KernelVersions final : public OrderedRefiner {
 public:
  explicit KernelVersions(const RefinerTools& tools) : kernels_(tools.builder.kernels()) {}

  std::optional<SmallerFix> smaller_fix() override {
    return safest() ? std::optional(SmallerFix{*safest()}) : std::nullopt;
  }

 private:
  std::size_t positions(const Subject& subject) override {
    Delta& delta = subject.delta;
    Trial on_good_kernel = subject.with;
    on_good_kernel.environment.erase(delta.id);
    if (!delta.good.is_null()) on_good_kernel.environment[delta.id] = delta.good;
    const images::KernelRequest good = kernel_request(on_good_kernel);
    const images::KernelRequest bad = kernel_request(subject.with);
    names_ = kernels_.from_one_to_other(good, bad);
    if (names_.empty()) {
      throw Error(Fault::environment,
                  "the two are not Debian's kernels of one flavour, so there are none between them");
    }
    const auto version_of = [&](const auto& request) { return images::image_package(kernels_.pin(request)).version; };
    delta.is_downgrade = images::compare_debian_versions(version_of(bad), version_of(good)) < 0;
    return names_.size();
  }

  std::string value_at(std::size_t position) const override { return names_[position]; }

  std::optional<std::size_t> position_of(const std::string& value) const override {
    const auto found = std::ranges::find(names_, value);
    return found == names_.end() ? std::nullopt : std::optional<std::size_t>(found - names_.begin());
  }

  Trial trial(const Subject& subject, std::size_t position) override {
    Trial trial = subject.with;
    trial.environment[subject.delta.id] = names_[position];
    try {
      kernels_.fetch(kernel_request(trial));
    } catch (const Error& error) {
      // An archive may list a kernel whose file it has dropped. The walk can do without any one.
      if (error.fault() != Fault::machine) throw;
      throw Error(Fault::environment, error.what());
    }
    return trial;
  }

  images::Kernels& kernels_;
  Strings names_;  // of packages, from the good side's to the bad side's
};

}  // namespace

std::unique_ptr<Refiner> kernel_refiner(const Delta& delta, const RefinerTools& tools) {
  return delta.id == "machine:kernel" ? std::make_unique<KernelVersions>(tools) : nullptr;
}

}  // namespace reprobox

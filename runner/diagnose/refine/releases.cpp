// A package's version, to the first bad release between the two sides'.
#include <algorithm>

#include "images/mix/versions.hpp"
#include "runner/diagnose/refine/refiner.hpp"
#include "runner/model/priors.hpp"

namespace reprobox {
namespace {

class Releases final : public OrderedRefiner {
 public:
  explicit Releases(const RefinerTools& tools) : tools_(tools) {}

  std::optional<SmallerFix> smaller_fix() override {
    return safest() ? std::optional(SmallerFix{*safest()}) : std::nullopt;
  }

 private:
  std::size_t positions(const Subject& subject) override {
    Delta& delta = subject.delta;
    const std::string good = version_in(delta.good);
    const std::string bad = version_in(delta.bad);
    delta.is_downgrade = tools_.builder.manager(delta.id.manager()).compare(bad, good) < 0;
    if (releases_.empty()) {
      releases_ = images::releases_between(tools_.builder, *subject.with.pins, delta.id.text(), good, bad);
      releases_.insert(releases_.begin(), good);
      releases_.push_back(bad);
    }
    return releases_.size();
  }

  std::string value_at(std::size_t position) const override { return releases_[position]; }

  std::optional<std::size_t> position_of(const std::string& value) const override {
    const auto found = std::ranges::find(releases_, value);
    return found == releases_.end() ? std::nullopt : std::optional<std::size_t>(found - releases_.begin());
  }

  search::Indices likely() const override {
    search::Indices steps;
    for (std::size_t position = 1; position < releases_.size(); ++position) {
      if (is_breaking_step(releases_[position - 1], releases_[position])) steps.push_back(position);
    }
    return steps;
  }

  Trial trial(const Subject& subject, std::size_t position) override {
    Trial trial = subject.with;
    trial.pins = std::make_shared<images::Pins>(
        tools_.mixer->with_version(*trial.pins, subject.delta.id.text(), releases_[position]));
    return trial;
  }

  RefinerTools tools_;
  Strings releases_;  // from the good side's to the bad side's
};

}  // namespace

std::unique_ptr<Refiner> release_refiner(const Delta& delta, const RefinerTools& tools) {
  return changes_version(delta) ? std::make_unique<Releases>(tools) : nullptr;
}

}  // namespace reprobox

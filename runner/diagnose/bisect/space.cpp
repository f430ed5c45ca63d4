#include "runner/diagnose/bisect/space.hpp"

namespace reprobox {

Space::Space(images::Builder& builder, const Manifest& manifest, const std::optional<images::Lock>& lock,
             const ImageVariables& variables, const Strings& implicated)
    : good_(good_side(manifest).environment),
      bad_(manifest.own.environment),
      timeout_(manifest.timeout),
      good_pins_(good_trial(manifest, lock).pins),
      bad_pins_(own_trial(manifest, lock).pins) {
  if (lock && lock->baseline) {
    mixer_.emplace(builder, images::ResolvedSide{good_side(manifest).request, *good_pins_},
                   images::ResolvedSide{manifest.own.request, *bad_pins_}, implicated);
    std::map<std::string, std::size_t> index_of;
    for (const images::PackageDelta& delta : mixer_->deltas()) {
      index_of[delta.id] = deltas_.size();
      deltas_.push_back({delta.id, delta.good, delta.bad, delta.with});
    }
    for (const images::PackageDelta& delta : mixer_->deltas()) {
      search::Indices& needed = needs_.emplace_back();
      for (const std::string& id : delta.needs) needed.push_back(index_of.at(id));
    }
    package_deltas_ = deltas_.size();
  }
  std::ranges::move(diff({good_, variables.good}, {bad_, variables.bad}), std::back_inserter(deltas_));
  if (mixer_) needs_.resize(deltas_.size());
}

Trial Space::trial(const search::Mix& mix) {
  std::set<std::string> packages;
  Trial trial{.environment = good_, .timeout = timeout_};
  for (std::size_t index = 0; index < deltas_.size(); ++index) {
    if (!mix[index]) continue;
    if (index < package_deltas_) {
      packages.insert(deltas_[index].id);
    } else {
      take_entry(deltas_[index].id, bad_, trial.environment);
    }
  }
  trial.pins = pins_with(packages);
  return trial;
}

std::shared_ptr<const images::Pins> Space::pins_with(const std::set<std::string>& applied) {
  if (applied.size() == package_deltas_) return bad_pins_;
  if (applied.empty()) return good_pins_;
  return std::make_shared<images::Pins>(mixer_->mix(applied));
}

Delta Space::with_its_needs(std::size_t index) const {
  Delta delta = deltas_[index];
  const search::Mix moved = search::applied({std::vector<double>(deltas_.size(), 1), needs_}, {index});
  for (std::size_t other = 0; other < deltas_.size(); ++other) {
    if (!moved[other] || other == index) continue;
    delta.with.push_back(deltas_[other].id);
    delta.with.insert(delta.with.end(), deltas_[other].with.begin(), deltas_[other].with.end());
  }
  return delta;
}

Trial own_trial(const Manifest& manifest, const std::optional<images::Lock>& lock) {
  return {lock ? std::make_shared<images::Pins>(lock->own) : nullptr, manifest.own.environment, manifest.timeout};
}

Trial good_trial(const Manifest& manifest, const std::optional<images::Lock>& lock) {
  return {lock ? std::make_shared<images::Pins>(lock->baseline.value_or(lock->own)) : nullptr,
          good_side(manifest).environment, manifest.timeout};
}

}  // namespace reprobox

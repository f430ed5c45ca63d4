#include "runner/diagnose/bisect/sides.hpp"

#include "runner/model/source_tree.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox {

Sides::Sides(images::Builder& builder, const Manifest& manifest, const std::optional<images::Lock>& lock,
             const ImageVariables& variables, const DeltaIds& implicated)
    : good_(good_side(manifest).environment),
      bad_(manifest.own.environment),
      timeout_(manifest.timeout),
      good_pins_(good_trial(manifest, lock).pins),
      bad_pins_(own_trial(manifest, lock).pins) {
  if (lock && lock->baseline) {
    mixer_.emplace(builder, images::ResolvedSide{good_side(manifest).request, *good_pins_},
                   images::ResolvedSide{manifest.own.request, *bad_pins_}, texts_of(implicated));
    std::map<std::string, std::size_t> index_of;
    for (const images::PackageDelta& delta : mixer_->deltas()) {
      index_of[delta.id] = deltas_.size();
      deltas_.push_back(
          {DeltaId(delta.id), delta.good, delta.bad, ids_of(delta.with), ids_of(delta.builds), delta.only_builds});
    }
    for (const images::PackageDelta& delta : mixer_->deltas()) {
      search::Indices& needed = needs_.emplace_back();
      for (const std::string& id : delta.needs) needed.push_back(index_of.at(id));
    }
    package_deltas_ = deltas_.size();
  }
  std::ranges::move(diff({good_, variables.good}, {bad_, variables.bad}), std::back_inserter(deltas_));
  if (mixer_) needs_.resize(deltas_.size());
  for (Delta& delta : deltas_) {
    for (Json* file : {&delta.good, &delta.bad}) {
      if (delta.id.kind() != DeltaKind::file || !file->contains("sha256")) continue;
      const auto name = manifest.file_names.find({delta.id, file->at("sha256")});
      if (name != manifest.file_names.end()) (*file)["name"] = name->second;
    }
  }
}

Trial Sides::trial(const search::Mix& mix) {
  std::set<std::string> packages;
  Trial trial{.environment = good_, .timeout = timeout_};
  for (std::size_t index = 0; index < deltas_.size(); ++index) {
    if (!mix[index]) continue;
    if (index < package_deltas_) {
      packages.insert(deltas_[index].id.text());
    } else if (deltas_[index].id.kind() == DeltaKind::git) {
      take_tree(deltas_[index].id, bad_, trial.environment);
    } else {
      take_entry(deltas_[index].id, bad_, trial.environment);
    }
  }
  trial.pins = pins_with(packages);
  return trial;
}

Question Sides::question(const search::Mix& mix) {
  return {.mix = mix_text(mix),
          .trial = [this, mix] { return trial(mix); },
          .is_good_side = mix == search::Mix(mix.size())};
}

std::shared_ptr<const images::Pins> Sides::pins_as_fixed(const Environment& values) {
  images::PackageMixer::Fix fix;
  for (const auto& [id, value] : values) {
    if (id.is_package()) fix[id.text()] = value.is_null() ? std::nullopt : std::optional(value_text(value));
  }
  const bool changes_root = values.contains(DeltaId(DeltaKind::os)) || values.contains(DeltaId(DeltaKind::arch));
  return fix.empty() || changes_root ? nullptr : std::make_shared<images::Pins>(mixer_->fixed(fix).pins);
}

std::shared_ptr<const images::Pins> Sides::pins_with(const std::set<std::string>& applied) {
  if (applied.size() == package_deltas_) return bad_pins_;
  if (applied.empty()) return good_pins_;
  return std::make_shared<images::Pins>(mixer_->mix(applied));
}

Delta Sides::with_its_needs(std::size_t index) const {
  Delta delta = deltas_[index];
  const search::Mix moved = search::applied({std::vector<double>(deltas_.size(), 1), needs_}, {index});
  for (std::size_t other = 0; other < deltas_.size(); ++other) {
    if (!moved[other] || other == index) continue;
    delta.with.push_back(deltas_[other].id);
    delta.with.insert(delta.with.end(), deltas_[other].with.begin(), deltas_[other].with.end());
  }
  return delta;
}

ImageVariables image_variables(images::Builder& builder, const std::optional<images::Lock>& lock) {
  if (!lock) return {};
  const Variables good = builder.build(lock->baseline.value_or(lock->own)).variables;
  try {
    return {good, lock->baseline ? builder.build(lock->own).variables : good};
  } catch (const Error& error) {
    if (error.fault() != Fault::environment) throw;
    return {good, good};  // that it cannot be built is the failure
  }
}

}  // namespace reprobox

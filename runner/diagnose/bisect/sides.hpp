// The two sides of a manifest as numbered deltas, and any mix of them as a trial.
#pragma once

#include <memory>
#include <optional>

#include "images/mix/package_mixer.hpp"
#include "runner/model/record.hpp"
#include "runner/search/search.hpp"
#include "runner/trial/judge/trial_log.hpp"

namespace reprobox {

// The variables that each side's image sets.
struct ImageVariables {
  Variables good;
  Variables bad;
};

class Sides {
 public:
  // Without a lock the sides have the same packages. `implicated` names the packages in the backtrace.
  Sides(images::Builder& builder, const Manifest& manifest, const std::optional<images::Lock>& lock,
        const ImageVariables& variables, const DeltaIds& implicated = {});

  const Deltas& deltas() const { return deltas_; }
  // Empty, or for each delta those that must be applied with it.
  const std::vector<search::Indices>& needs() const { return needs_; }

  // A mix whose packages cannot be installed together is an environment fault.
  Trial trial(const search::Mix& mix);
  Question question(const search::Mix& mix);
  // Null where both sides have the same packages.
  images::PackageMixer* mixer() { return mixer_ ? &*mixer_ : nullptr; }
  // The bad side's request with these versions pinned, resolved afresh. Null if no package is among them, or
  // the OS is.
  std::shared_ptr<const images::Pins> pins_as_fixed(const Environment& values);

  // The delta as part of a cause: whatever it needs moves with it.
  Delta with_its_needs(std::size_t index) const;

 private:
  std::shared_ptr<const images::Pins> pins_with(const std::set<std::string>& applied);

  Environment good_;
  Environment bad_;
  Seconds timeout_;
  Deltas deltas_;  // those of the packages come first
  std::vector<search::Indices> needs_;
  std::size_t package_deltas_ = 0;
  std::optional<images::PackageMixer> mixer_;
  std::shared_ptr<const images::Pins> good_pins_;
  std::shared_ptr<const images::Pins> bad_pins_;
};

ImageVariables image_variables(images::Builder& builder, const std::optional<images::Lock>& lock);

}  // namespace reprobox

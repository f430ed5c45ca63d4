// One execution of the script.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "images/pins/pins.hpp"
#include "runner/model/failure.hpp"
#include "runner/model/manifest.hpp"
#include "sandbox/spec/outcome.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox {

struct Trial {
  std::shared_ptr<const images::Pins> pins;
  Environment environment;
  Seconds timeout{};
  sandbox::Watch watch = sandbox::Watch::none;
  Strings removed;  // paths that are taken away after the setup, to see what they do
  // Further changes after the setup. They name files of this machine, so such a trial cannot run elsewhere.
  std::vector<sandbox::Placement> placements;
  Strings only_tests;  // unless empty, pytest runs no others
};

struct TrialResult {
  // That of the phase which ended the trial. Kind::error means that the packages cannot be installed together.
  sandbox::Outcome outcome;
  Phase phase = Phase::script;
  std::string node;  // empty for this machine
};

// The trial of each side. Without a lock they run on this machine's own files.
Trial own_trial(const Manifest& manifest, const std::optional<images::Lock>& lock);
Trial good_trial(const Manifest& manifest, const std::optional<images::Lock>& lock);

}  // namespace reprobox

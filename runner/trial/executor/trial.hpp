// One execution of the script, and the interface to whatever runs it: this machine or a cluster.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "images/pins/pins.hpp"
#include "runner/formats/manifest/environment.hpp"
#include "runner/formats/record/host_facts.hpp"
#include "sandbox/spec/outcome.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox {

struct Trial {
  std::shared_ptr<const images::Pins> pins;
  Environment environment;
  Seconds timeout{};
  sandbox::Watch watch = sandbox::Watch::none;
};

struct TrialResult {
  // Kind::error means that this environment cannot be built, as when its setup fails.
  sandbox::Outcome outcome;
  std::string node;  // empty for this machine
};

class Executor {
 public:
  using Done = std::function<void(std::size_t index, TrialResult)>;

  virtual ~Executor() = default;

  // How many trials run at once.
  virtual std::size_t width() const = 0;

  // Calls `done` as each trial ends, never twice at once. Trouble that says nothing about the environment, such as a
  // lost mirror or a refused namespace, is thrown, and so is an interrupt.
  virtual void run(std::span<const Trial> trials, const Done& done) = 0;

  // How long run() has waited for a first place to run trials.
  virtual Seconds time_queued() const { return {}; }
  // The other machines that have run trials.
  virtual std::map<std::string, HostFacts> nodes() const { return {}; }
};

}  // namespace reprobox

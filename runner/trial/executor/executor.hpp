// The interface to whatever runs trials: this machine or a cluster.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "runner/model/host_facts.hpp"
#include "runner/model/trial.hpp"

namespace reprobox {

// What all trials of one command have in common.
struct Conditions {
  Manifest manifest;  // for its folder, mounts, network and `expect`
  sandbox::Mode mode = sandbox::Mode::sandbox;
  std::optional<std::string> input;  // a file of this machine that each trial reads as its stdin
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
  // Makes run() throw an interrupt once it has waited that long.
  virtual void limit_time_queued(Seconds /*longest*/) {}
  // The other machines that have run trials.
  virtual std::map<std::string, HostFacts> nodes() const { return {}; }
};

}  // namespace reprobox

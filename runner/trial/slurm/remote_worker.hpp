// A worker as the command sees it: the trials that it has been given, and which of their results can be believed.
#pragma once

#include <chrono>

#include "runner/trial/slurm/srun.hpp"

namespace reprobox::slurm {

// Slurm ends a job by signalling each of its processes, so a script may die just before its worker does, and look like
// a crash. A result therefore counts only once the worker has answered again, this long after it.
constexpr std::chrono::milliseconds time_to_outlive{100};

class RemoteWorker {
 public:
  RemoteWorker(const Reservation& reservation, const Strings& command, WorkerSetup setup);

  Srun& srun() { return srun_; }
  // Empty until Slurm has started it.
  const std::string& node() const { return node_; }
  const HostFacts& host() const { return host_; }
  const std::optional<Trouble>& trouble() const { return trouble_; }

  bool has_room() const;
  void start(std::size_t index, const Trial& trial);
  // Talks to the worker without waiting, and gives the results that now count, by index.
  std::map<std::size_t, TrialResult> collect();
  // Whether collect() has something to do within `time_to_outlive`, even if nothing arrives.
  bool holds_results() const;
  // The trials that were started and have not been collected.
  std::vector<std::size_t> unfinished() const;

 private:
  struct Given {
    std::optional<TrialResult> result;
    Stopwatch since_outcome;
    bool asked = false;
  };

  Srun srun_;
  WorkerSetup setup_;
  std::string node_;
  HostFacts host_;
  std::optional<Trouble> trouble_;
  std::shared_ptr<const images::Pins> pins_;  // the last that were sent
  std::map<std::size_t, Given> given_;
  std::size_t running_ = 0;
};

}  // namespace reprobox::slurm

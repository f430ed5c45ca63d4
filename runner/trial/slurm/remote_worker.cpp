#include "runner/trial/slurm/remote_worker.hpp"

#include <algorithm>

namespace reprobox::slurm {

RemoteWorker::RemoteWorker(const Reservation& reservation, const Strings& command, WorkerSetup setup)
    : srun_(reservation, command), setup_(std::move(setup)) {
  setup_.slots = reservation.slots;
}

bool RemoteWorker::has_room() const { return !node_.empty() && !trouble_ && running_ < setup_.slots; }

void RemoteWorker::start(std::size_t index, const Trial& trial) {
  Order order{.id = index,
              .environment = trial.environment,
              .timeout = trial.timeout,
              .watch = trial.watch,
              .removed = trial.removed,
              .only_tests = trial.only_tests};
  if (trial.pins && trial.pins != pins_) order.pins = *(pins_ = trial.pins);
  srun_.send(order);
  given_[index] = {};
  ++running_;
}

std::map<std::size_t, TrialResult> RemoteWorker::collect() {
  for (auto& [index, given] : given_) {
    if (!given.result || given.asked || given.since_outcome.elapsed() < time_to_outlive) continue;
    srun_.send(Order{.id = index, .confirm = true});
    given.asked = true;
  }
  std::map<std::size_t, TrialResult> results;
  for (Reply& reply : srun_.exchange()) {
    if (reply.host) {
      node_ = reply.node;
      host_ = *reply.host;
      srun_.send(setup_);
    } else if (reply.trouble) {
      trouble_ = reply.trouble;
    } else if (reply.outcome) {
      given_.at(reply.id) = {TrialResult{std::move(*reply.outcome), reply.phase, node_}};
      --running_;
    } else if (reply.confirmed) {
      results[reply.id] = std::move(given_.at(reply.id).result.value());
      given_.erase(reply.id);
    }
  }
  return results;
}

bool RemoteWorker::holds_results() const {
  return std::ranges::any_of(given_, [](const auto& entry) { return entry.second.result && !entry.second.asked; });
}

std::vector<std::size_t> RemoteWorker::unfinished() const {
  std::vector<std::size_t> indices;
  indices.reserve(given_.size());
  for (const auto& [index, given] : given_) indices.push_back(index);
  return indices;
}

}  // namespace reprobox::slurm

#include "runner/trial/slurm/worker_pool.hpp"

#include <algorithm>
#include <utility>

#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::slurm {
namespace {

constexpr std::size_t most_losses_of_a_reservation = 3;
constexpr std::size_t most_losses_of_a_trial = 10;
constexpr int short_wait_ms = 10;
constexpr int queue_wait_ms = 200;
constexpr Seconds time_to_leave{5};

Error why_it_ended(RemoteWorker& worker) {
  if (const std::optional<Trouble>& trouble = worker.trouble()) {
    return {trouble->is_input ? Fault::input : Fault::machine,
            fmt::format("on {}: {}", worker.node(), trouble->message), trouble->remedy};
  }
  if (worker.node().empty()) {
    return {Fault::machine, "Slurm could not start a worker:\n" + worker.srun().last_words(),
            "`srun true` must work here. REPROBOX_SLURM_OPTIONS adds options such as --partition, and "
            "REPROBOX_SLURM_SHARED names a folder that the nodes can read."};
  }
  return {Fault::machine, fmt::format("the worker on {} was lost:\n{}", worker.node(), worker.srun().last_words()),
          "If a trial needs more time or memory than a job gets, ask for it in REPROBOX_SLURM_OPTIONS."};
}

}  // namespace

WorkerPool::WorkerPool(const std::vector<Reservation>& reservations, Strings command, WorkerSetup setup,
                       std::optional<Seconds> longest_queued)
    : command_(std::move(command)), setup_(std::move(setup)), longest_queued_(longest_queued) {
  for (const Reservation& reservation : reservations)
    members_.push_back({reservation, std::make_unique<RemoteWorker>(reservation, command_, setup_)});
}

WorkerPool::~WorkerPool() {
  try {
    stop_workers();
  } catch (const std::exception& error) {
    progress::warn(error.what());
  }
}

void WorkerPool::run(std::span<const Trial> trials, std::deque<std::size_t> waiting, const Executor::Done& done,
                     std::map<std::string, HostFacts>& nodes) {
  std::map<std::size_t, std::size_t> losses;
  for (std::size_t left = waiting.size(); left > 0;) {
    hand_out(trials, waiting);
    wait_for_news();
    for (Member& member : members_) {
      if (!member.worker) continue;
      for (auto& [index, result] : member.worker->collect()) {
        nodes.emplace(member.worker->node(), member.worker->host());
        member.losses = 0;
        for (const std::string& reason : std::exchange(given_up_, {}))
          progress::warn("going on with fewer workers: " + reason);
        --left;
        done(index, std::move(result));
      }
      if (!member.worker->srun().ended()) continue;
      const Error reason = why_it_ended(*member.worker);
      for (const std::size_t index : replace(member)) {
        if (++losses[index] >= most_losses_of_a_trial) throw Error(reason);
        waiting.push_front(index);
      }
    }
    std::erase_if(members_, [](const Member& member) { return !member.worker; });
  }
}

void WorkerPool::hand_out(std::span<const Trial> trials, std::deque<std::size_t>& waiting) {
  for (const Member& member : members_) {
    for (; !waiting.empty() && member.worker->has_room(); waiting.pop_front()) {
      member.worker->start(waiting.front(), trials[waiting.front()]);
    }
  }
}

void WorkerPool::wait_for_news() {
  const bool holding = std::ranges::any_of(members_, [](const Member& m) { return m.worker->holds_results(); });
  const bool queued = std::ranges::all_of(members_, [](const Member& m) { return m.worker->node().empty(); });
  if (queued && longest_queued_ && time_queued_ >= *longest_queued_) {
    throw Error(Fault::interrupt, fmt::format("stopped at --max-time {}, still waiting in Slurm's queue",
                                              exact_duration(*longest_queued_)));
  }
  if (queued) progress::status("Waiting in Slurm's queue; Ctrl-C cancels");
  const Stopwatch stopwatch;
  wait(holding ? short_wait_ms : queued && longest_queued_ ? queue_wait_ms : -1, interrupt::descriptor());
  if (queued) {
    time_queued_ += stopwatch.elapsed();
    progress::status("");
  }
  interrupt::stop_if_asked();
}

void WorkerPool::wait(int milliseconds, int also) {
  std::vector<pollfd> watched{{also, POLLIN}};
  for (const Member& member : members_) {
    if (member.worker) std::ranges::copy(member.worker->srun().watched(), std::back_inserter(watched));
  }
  check(TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), milliseconds)), "wait for Slurm");
}

// Returns the trials that must run again.
std::vector<std::size_t> WorkerPool::replace(Member& member) {
  const std::unique_ptr<RemoteWorker> gone = std::move(member.worker);
  const Error reason = why_it_ended(*gone);
  // Asking again would only repeat a refusal by Slurm.
  if (reason.fault() != Fault::input && !gone->node().empty() && ++member.losses < most_losses_of_a_reservation) {
    progress::note(fmt::format("Lost the worker on {}; starting another and running its trials again", gone->node()));
    member.worker = std::make_unique<RemoteWorker>(member.reservation, command_, setup_);
  } else if (reason.fault() == Fault::input || std::ranges::none_of(members_, [](auto& m) { return !!m.worker; })) {
    throw Error(reason);
  } else {
    given_up_.insert(reason.what());
  }
  return gone->unfinished();
}

// A worker that leaves by itself tidies its node, and its job counts as completed. The rest are cancelled.
void WorkerPool::stop_workers() {
  for (const bool last_call : {false, true}) {
    std::erase_if(members_, [](const Member& member) { return !member.worker; });
    for (const Member& member : members_) {
      member.worker->srun().close_input();
      if (last_call || member.worker->node().empty()) member.worker->srun().cancel();
    }
    for (const Stopwatch stopwatch; !members_.empty() && stopwatch.elapsed() < time_to_leave;) {
      wait(short_wait_ms, -1);
      for (const Member& member : members_) member.worker->srun().exchange();
      std::erase_if(members_, [](const Member& member) { return member.worker->srun().ended(); });
    }
  }
}

}  // namespace reprobox::slurm

// The workers of one command: starts them, hands them trials, replaces the lost and stops them.
#pragma once

#include <deque>
#include <set>

#include "runner/trial/slurm/remote_worker.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::slurm {

class WorkerPool {
 public:
  // `command` starts a worker on a node. After `longest_queued` with no worker, run() throws an interrupt.
  WorkerPool(const std::vector<Reservation>& reservations, Strings command, WorkerSetup setup,
             std::optional<Seconds> longest_queued);
  // Leaves no job behind.
  ~WorkerPool();

  // Runs the trials at these indices, and adds the nodes that ran them to `nodes`. Throws once no reservation is of any
  // use.
  void run(std::span<const Trial> trials, std::deque<std::size_t> waiting, const Executor::Done& done,
           std::map<std::string, HostFacts>& nodes);

  // The time in which no worker had started.
  Seconds time_queued() const { return time_queued_; }

 private:
  struct Member {
    Reservation reservation;
    std::unique_ptr<RemoteWorker> worker;  // null once the reservation is given up
    std::size_t losses = 0;                // since its last result
  };

  void hand_out(std::span<const Trial> trials, std::deque<std::size_t>& waiting);
  void wait_for_news();
  void wait(int milliseconds, int also);
  std::vector<std::size_t> replace(Member& member);
  void stop_workers();

  Strings command_;
  WorkerSetup setup_;
  std::vector<Member> members_;
  // Why reservations were given up. It is told with the next result, since all may yet end for the same reason.
  std::set<std::string> given_up_;
  Seconds time_queued_{};
  std::optional<Seconds> longest_queued_;
};

}  // namespace reprobox::slurm

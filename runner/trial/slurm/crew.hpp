// The workers of one command: starts them, hands them trials, replaces the lost and sends them home.
#pragma once

#include <deque>
#include <set>

#include "runner/trial/slurm/remote_worker.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::slurm {

class Crew {
 public:
  // `command` starts a worker on a node.
  Crew(const std::vector<Seat>& seats, Strings command, Briefing briefing);
  // Leaves no job behind.
  ~Crew();

  // Runs the trials at these indices, and adds the nodes that ran them to `nodes`. Throws once no seat is of any use.
  void run(std::span<const Trial> trials, std::deque<std::size_t> waiting, const Executor::Done& done,
           std::map<std::string, HostFacts>& nodes);

  // The time in which no worker had started.
  Seconds time_queued() const { return time_queued_; }

 private:
  struct Member {
    Seat seat;
    std::unique_ptr<RemoteWorker> worker;  // null once the seat is given up
    std::size_t losses = 0;                // since its last result
  };

  void hand_out(std::span<const Trial> trials, std::deque<std::size_t>& waiting);
  void wait_for_news();
  void wait(int milliseconds, int also);
  std::vector<std::size_t> replace(Member& member);
  void dismiss();

  Strings command_;
  Briefing briefing_;
  std::vector<Member> members_;
  // Why seats were given up. It is told with the next result, since all may yet end for the same reason.
  std::set<std::string> given_up_;
  Seconds time_queued_{};
};

}  // namespace reprobox::slurm

// One running srun and the streams to its worker. Nothing here waits, so a node that stalls holds up no other.
#pragma once

#include <poll.h>

#include <array>

#include "images/client/child.hpp"
#include "runner/trial/slurm/messages.hpp"
#include "runner/trial/slurm/reservations.hpp"

namespace reprobox::slurm {

class Srun {
 public:
  Srun(const Reservation& reservation, const Strings& worker_command);

  void send(const Json& message);
  // What to poll before the next exchange().
  std::array<pollfd, 3> watched() const;
  // Writes what is queued, and reads what has come.
  std::vector<Reply> exchange();

  // A worker takes the end of its input as the order to leave.
  void close_input() { input_.reset(); }
  // srun then cancels its job or step, waiting or running.
  void cancel();

  // srun has gone, and all that it wrote is read.
  bool ended() const { return !out_open_ && !err_open_; }
  // The last lines of its stderr and the worker's.
  std::string last_words() const;

 private:
  Fd input_;
  std::unique_ptr<images::Child> child_;
  std::string unsent_;
  std::string out_;
  std::string err_;
  bool out_open_ = true;
  bool err_open_ = true;
};

}  // namespace reprobox::slurm

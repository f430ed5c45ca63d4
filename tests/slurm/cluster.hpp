// A real Slurm of two nodes, with two CPUs each, on this machine's loopback.
#pragma once

#include <list>

#include "images/client/child.hpp"
#include "tests/support/support.hpp"

namespace reprobox::tests {

class Cluster {
 public:
  // Why none can be started here, or nothing.
  static std::optional<std::string> obstacle();

  // `second_node_prefix` goes before the second node's slurmd, to make that node unlike the first.
  explicit Cluster(const Strings& second_node_prefix = {});
  ~Cluster();

  // The command, with the variables that lead Slurm's clients here.
  images::Call client(const Strings& command) const;
  // The ids of the jobs in these states.
  Strings jobs(const std::string& states = "pending,running") const;
  // The first process of a running job.
  pid_t task_of(const std::string& job) const;

 private:
  void write_configuration() const;

  TemporaryFolder folder_;
  std::list<images::Child> daemons_;
};

}  // namespace reprobox::tests

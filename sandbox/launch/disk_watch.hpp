// Bounds what a command writes to a disk, where no tmpfs does.
#pragma once

#include <cstdint>
#include <optional>

#include "sandbox/base/files.hpp"
#include "sandbox/init/job.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox::sandbox {

class DiskWatch {
 public:
  explicit DiskWatch(const Job& job);

  // The error to end with, once the command has to be stopped.
  std::optional<Outcome> look();

 private:
  fs::path folder_;  // empty if the writes go to no disk of ours
  bool is_layer_;
  std::uint64_t limit_;
  std::uint64_t free_at_start_;
  Stopwatch since_counted_;
};

}  // namespace reprobox::sandbox

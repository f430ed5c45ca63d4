// The command's first process, from fork to exec.
#pragma once

#include <sys/types.h>

#include <array>
#include <optional>

#include "sandbox/base/fd.hpp"
#include "sandbox/confine/limits.hpp"
#include "sandbox/confine/syscalls.hpp"
#include "sandbox/init/folder_mover.hpp"
#include "sandbox/init/job.hpp"
#include "sandbox/init/write_guard.hpp"
#include "sandbox/spec/missing.hpp"

namespace reprobox::sandbox {

class Command {
 public:
  // Starts the process, which waits for release() and then locks itself down.
  Command(const Job& job, std::array<Fd, 3> streams, const std::vector<Fd>& cgroups, std::vector<Missing>& missing);

  pid_t pid() const { return pid_; }
  void release(bool is_traced);

  // Once every process has ended. Throws if the first gave up before it could execute the command.
  void finish(std::vector<Missing>& missing);

 private:
  [[noreturn]] void become_command(const std::array<Fd, 3>& streams);
  void join_streams(const std::array<Fd, 3>& streams) const;
  void lock_down();

  const Job& job_;
  const std::vector<Fd>& cgroups_;
  std::optional<ResourceLimits> limits_;
  std::optional<SpecFilter> filter_;
  std::optional<WriteGuard> guard_;
  std::optional<FolderMover> mover_;
  Pipe hold_ = make_pipe();
  Pipe failure_ = make_pipe();
  pid_t pid_ = -1;
};

}  // namespace reprobox::sandbox

// The system calls that change a file in a way that Landlock does not refuse, and which file each would change.
#pragma once

#include <linux/seccomp.h>

#include <optional>
#include <vector>

#include "sandbox/base/files.hpp"
#include "sandbox/confine/syscalls.hpp"

namespace reprobox::sandbox {

std::vector<HeldCall> guarded_calls();

struct FileChange {
  enum class Kind {
    unseen,      // Landlock may not see it: mode, owner, times, extended attributes or length
    content,     // the file is opened for writing, and perhaps made
    old_name,    // the name is removed
    new_name,    // the name is made or replaced
    fresh_name,  // the name is made, and the call fails if it is taken
  };
  Kind kind;
  // Absolute and free of links. Empty if the call names no place in a file system, and nothing if it cannot be read.
  std::optional<fs::path> path;
};

std::vector<FileChange> changes_of(const seccomp_notif& held);

}  // namespace reprobox::sandbox

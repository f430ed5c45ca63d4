// Makes sure that no process outlives its command.
#pragma once

#include <sys/types.h>

namespace reprobox::sandbox {

// From now on `first` is killed as soon as the other end of `socket` is shut, whatever this process is waiting for.
void kill_on_hangup(int socket, pid_t first);

struct Reaped {
  int status = 0;             // as from waitpid
  bool failed_alone = false;  // see Outcome
};

// Reaps every child until `first` ends.
Reaped reap_until(pid_t first);

// Kills and reaps all descendants. The caller is process 1 of its namespace, or a subreaper.
void kill_descendants();

}  // namespace reprobox::sandbox

// Follows a command's whole process tree with ptrace.
#pragma once

#include <sys/types.h>

#include <functional>

#include "sandbox/spec/outcome.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

// Called by the single-threaded parent of `first`, in the same root, in place of its waitpid loop. `first` is
// dumpable and has not yet called exec; `release` lets it go on, and is told whether it is traced.
// Reaps every child until `first` ends, kills the
// descendants that are left, and returns the wait status of `first`. To end a command early and keep its evidence,
// kill `first` and not the caller.
// Sets `process`, `frames` and `activity` in `evidence`, and `signal` for the crash that explains the end.
// Where ptrace is refused it only waits, and says so in `evidence.missing`.
// Where `system` needs the tracer, a traced `first` calls stop_for_surroundings() before anything else.
int follow(pid_t first, Watch watch, const std::function<void(bool)>& release, Outcome& evidence,
           const System& system = {});

// Called by `first` between its release and exec. Under Watch::activity it makes the command stop only at the calls
// that matter. Without it the evidence is the same, and every system call costs two stops.
void prepare_to_be_followed(Watch watch);

}  // namespace reprobox::sandbox

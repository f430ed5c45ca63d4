// Makes a traced command see another time of day: in the clock, in its deadlines and on its files.
#pragma once

#include <seccomp.h>

#include <functional>
#include <optional>
#include <vector>

#include "sandbox/trace/stopped_call.hpp"
#include "sandbox/trace/time_shift.hpp"

namespace reprobox::sandbox {

// A call at which a thread must stop, if its arguments meet all the tests.
struct StopRule {
  const char* call;
  std::vector<scmp_arg_cmp> tests;
};

// What remains to be done once the kernel has acted on a call. It is told whether the call succeeded.
using AtExit = std::function<void(bool)>;

class ShiftedClock {
 public:
  // The clock shows `start`, in seconds since 1970, at this moment, and runs on. Nothing leaves it as it is.
  explicit ShiftedClock(std::optional<std::int64_t> start);

  static std::vector<StopRule> rules();

  // Null if the call needs no more.
  AtExit at_entry(const StoppedCall& call);

 private:
  TimeShift shift_;
};

// For a thread that has just executed a program. The vDSO would tell it the time without a system call, so it is
// struck from the list in which the kernel names it. C libraries and Go then make the calls.
void hide_vdso(pid_t thread, std::uint64_t stack_pointer, std::size_t word);

}  // namespace reprobox::sandbox

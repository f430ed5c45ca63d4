// The tracer's part in System::clock and System::dir_order.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "sandbox/spec/missing.hpp"
#include "sandbox/spec/spec.hpp"
#include "sandbox/trace/ordered_folders.hpp"
#include "sandbox/trace/shifted_clock.hpp"

namespace reprobox::sandbox {

bool needs_tracer(const System& system);

// What a stop at the filter below carries, to tell it from one that only watches.
constexpr unsigned surroundings_mark = 1;

// From now on the calling process and its descendants stop at the calls that involve the time or list a folder.
// Without a tracer those calls would fail.
void stop_for_surroundings();

// Says which of the settings do not hold, because of `reason`.
void note_unapplied(const System& system, std::string_view reason, std::vector<Missing>& missing);

class Surroundings {
 public:
  explicit Surroundings(const System& system) : system_(system), clock_(system.clock), folders_(system.dir_order) {}

  // At any stop at a call. Whether the thread must stop at that call's exit too.
  bool at_call(pid_t thread);
  void executed(pid_t thread, pid_t former);
  void ended(pid_t thread) { pending_.erase(thread); }
  void report(std::vector<Missing>& missing) const;

 private:
  const std::string& name_of(std::uint32_t arch, int number);

  System system_;
  ShiftedClock clock_;
  OrderedFolders folders_;
  std::map<pid_t, AtExit> pending_;
  std::map<std::pair<std::uint32_t, int>, std::string> names_;
  bool works_ = true;
};

}  // namespace reprobox::sandbox

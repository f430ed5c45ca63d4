#include "runner/trial/evidence/backtrace.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "runner/trial/evidence/names.hpp"

namespace reprobox::evidence {
namespace {

using sandbox::Frame;
using Frames = std::span<const Frame>;

constexpr std::size_t usual_shown = 3;
constexpr std::size_t most_shown = 6;
constexpr std::size_t most_compared = 3;

std::string bare_name(const Frame& frame) {
  const std::string name = short_function(frame.function);
  return name.substr(std::min(name.find_first_not_of('_'), name.size()));
}

bool sends_signal(const Frame& frame) {
  const std::string name = bare_name(frame);
  return name == "raise" || name == "gsignal" || name == "kill" || name == "tgkill" || name.starts_with("pthread_kill");
}

bool is_plumbing(const Frame& frame) {
  constexpr auto names = std::to_array<std::string_view>(
      {"start", "libc_start_main", "libc_start_main_impl", "libc_start_call_main", "start_thread", "clone", "clone3",
       "restore_rt", "kernel_rt_sigreturn", "libc_message", "libc_message_impl", "assert_fail_base",
       "gnu_cxx::__verbose_terminate_handler", "cxxabiv1::__terminate"});
  return (frame.function.starts_with('_') || is_runtime(frame.module)) &&
         std::ranges::count(names, bare_name(frame)) > 0;
}

// Without the frames that only send the signal.
Frames from_the_crash(Frames frames) {
  std::size_t start = 0;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    if (sends_signal(frames[index]) || bare_name(frames[index]) == "abort") {
      start = sends_signal(frames[index]) ? index + 1 : index;
    }
    if (bare_name(frames[index]) == "abort" || (start <= index && !is_runtime(frames[index].module))) break;
  }
  return frames.subspan(start);
}

// A standard header's inline code belongs to the runtime, whichever module it was compiled into.
bool is_in_runtime(const Frame& frame) {
  return is_runtime(frame.module) || bare_name(frame) == "abort" || short_function(frame.function).starts_with("std::");
}

std::string frame_text(const Frame& frame) {
  const std::string name = frame.function.empty() ? "??" : short_function(frame.function);
  if (frame.line > 0 && !is_runtime(frame.module))
    return fmt::format("{} ({}:{})", name, file_name(frame.file), frame.line);
  return name == "abort" || frame.module.empty() ? name : fmt::format("{} ({})", name, frame.module);
}

std::string place_of(const Frame& frame) { return library_family(frame.module) + " " + short_function(frame.function); }

// The functions of a cycle that fills the stack from near its innermost frame on; none for an ordinary stack.
std::set<std::string> runaway_recursion(Frames frames) {
  constexpr std::size_t last_calls = 12;
  constexpr std::size_t least_cycled = 24;
  if (frames.size() < last_calls + least_cycled) return {};
  Strings places;
  for (const Frame& frame : frames.subspan(last_calls)) places.push_back(place_of(frame));
  for (std::ptrdiff_t period = 1; period <= std::ssize(places) / 2; ++period) {
    if (std::equal(places.begin() + period, places.end(), places.begin())) return {places.begin(), places.end()};
  }
  return {};
}

bool overlap(const std::set<std::string>& one, const std::set<std::string>& other) {
  return std::ranges::any_of(one, [&](const std::string& item) { return other.contains(item); });
}

// The innermost code that is not the runtime's.
struct Site {
  const Frame* frame = nullptr;
  std::set<std::string> functions;  // the first few that have names, from `frame` outwards
  bool in_allocator = false;
};

Site site_of(Frames frames) {
  Site site;
  for (const Frame& frame : from_the_crash(frames)) {
    if (site.frame == nullptr) site.in_allocator |= is_allocation(frame.function);
    if (is_in_runtime(frame) || is_plumbing(frame) || frame.module.empty()) continue;
    if (site.frame == nullptr) site.frame = &frame;
    if (!frame.function.empty()) site.functions.insert(short_function(frame.function));
    if (site.functions.size() == most_compared) break;
  }
  return site;
}

bool same_site(const Site& one, const Site& other) {
  // A damaged heap fails whoever allocates next.
  if (one.frame == nullptr || other.frame == nullptr || (one.in_allocator && other.in_allocator)) return true;
  const std::string name = short_function(one.frame->function);
  const std::string other_name = short_function(other.frame->function);
  if (!name.empty() && name == other_name) return true;
  const std::string family = library_family(one.frame->module);
  const std::string other_family = library_family(other.frame->module);
  if (family != other_family) return false;
  if (one.functions.empty() || other.functions.empty()) return true;
  // Another build may rename, inline or strip the innermost function, but not its callers too.
  if (name.empty() || other_name.empty() || one.frame->path != other.frame->path) {
    std::set<std::string> callers = one.functions;
    if (!name.empty() && !other_name.empty()) callers.erase("main");
    return overlap(callers, other.functions);
  }
  const bool inlining_is_known = one.frame->line > 0 && other.frame->line > 0;
  return !inlining_is_known && ((name != "main" && other.functions.contains(name)) ||
                                (other_name != "main" && one.functions.contains(other_name)));
}

}  // namespace

std::string backtrace_line(const std::vector<Frame>& frames) {
  Strings shown;
  std::set<std::string> seen;
  bool left_runtime = false;
  for (const Frame& frame : from_the_crash(frames)) {
    const bool nameless = frame.function.empty();
    if (is_plumbing(frame) || (nameless && !shown.empty() && (left_runtime || is_runtime(frame.module)))) continue;
    if (nameless && frame.module.empty() && !shown.empty()) continue;
    if (!seen.insert(place_of(frame)).second) continue;
    const bool in_runtime = is_in_runtime(frame);
    // Keep room for the first frame that says whose crash it is.
    if (in_runtime && !left_runtime && shown.size() >= most_shown - 2) continue;
    shown.push_back(frame_text(frame));
    left_runtime |= !in_runtime && !frame.module.empty();
    if (shown.size() >= most_shown || (shown.size() >= usual_shown && left_runtime && !nameless)) break;
  }
  const std::string line = join(shown, " < ");
  return runaway_recursion(frames).empty() ? line : line + " < ... (deep recursion)";
}

Strings telling_modules(const std::vector<Frame>& frames) {
  Strings paths;
  for (const Frame& frame : frames) {
    if (!frame.path.empty() && !frame.module.starts_with("libc.so")) add_once(paths, frame.path);
  }
  return paths;
}

bool same_crash(const std::vector<Frame>& one, const std::vector<Frame>& other) {
  return overlap(runaway_recursion(one), runaway_recursion(other)) || same_site(site_of(one), site_of(other));
}

}  // namespace reprobox::evidence

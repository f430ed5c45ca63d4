#include "sandbox/trace/activity_log.hpp"

#include <sys/ptrace.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "sandbox/base/error.hpp"
#include "sandbox/base/files.hpp"
#include "sandbox/base/units.hpp"
#include "sandbox/trace/near_misses.hpp"
#include "sandbox/trace/tracee.hpp"

namespace reprobox::sandbox {
namespace {

constexpr std::size_t most_path_bytes = 4 * mebibyte;
constexpr std::size_t most_last_failures = 32;

// The names hold process ids, which differ from run to run.
bool is_about_a_process(std::string_view path) {
  return path.starts_with("/proc/self") || path.starts_with("/proc/thread-self") ||
         (path.starts_with("/proc/") && path.find_first_of("0123456789") == 6);
}

// Why a program that is there could not be found.
std::string missing_interpreter_of(const std::string& program) {
  std::string start(256, '\0');
  std::ifstream(program).read(start.data(), std::ssize(start));
  const Strings words = start.starts_with("#!") ? split(start.substr(2), {" \t\n\0", 4}) : Strings();
  return words.empty() ? "its dynamic linker is not there" : fmt::format("its interpreter {} is not there", words[0]);
}

template <typename Entry>
std::optional<Call> decode_entry(pid_t thread, std::uint32_t arch, const Entry& entry) {
  std::array<std::uint64_t, 6> arguments{};
  std::ranges::copy(entry.args, arguments.begin());
  return decode_call(thread, arch, entry.nr, arguments);
}

}  // namespace

bool ActivityLog::at_call(pid_t thread) {
  __ptrace_syscall_info info{};
  if (::ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof info, &info) < 0) {
    works_ &= errno == ESRCH;
    return false;
  }
  if (info.op == PTRACE_SYSCALL_INFO_ENTRY) return entered(thread, decode_entry(thread, info.arch, info.entry));
  if (info.op == PTRACE_SYSCALL_INFO_SECCOMP) return entered(thread, decode_entry(thread, info.arch, info.seccomp));
  Thread& state = threads_[thread];
  if (const std::optional<Call> call = std::exchange(state.pending, std::nullopt)) {
    const int result = static_cast<int>(info.exit.rval);
    info.exit.is_error != 0 ? failed(*call, -result) : succeeded(state, *call, result);
  }
  return false;
}

bool ActivityLog::entered(pid_t thread, std::optional<Call> call) {
  Thread& state = threads_[thread];
  state.pending.reset();
  // Until the first exec the calls are reprobox's own.
  if (!call || is_about_a_process(call->path) || (!started_ && call->effect != Call::Effect::execute)) return false;
  if (call->effect == Call::Effect::reach_out) {
    activity_.network = true;
  } else if (call->effect == Call::Effect::load) {
    loaded(thread, call->descriptor);
  } else if (call->effect != Call::Effect::look || !activity_.used.contains(call->path)) {
    state.existed = call->effect == Call::Effect::update && ::access(call->path.c_str(), F_OK) == 0;
    state.pending = std::move(call);
  }
  return state.pending.has_value();
}

void ActivityLog::succeeded(Thread& thread, const Call& call, int result) {
  const bool writes = call.effect == Call::Effect::update || call.effect == Call::Effect::replace;
  if (call.effect == Call::Effect::look) {
    see(call.path);
  } else if (!writes || thread.existed) {
    use(call.path);
  }
  climb(call);
  if (!call.source.empty()) use(call.source);
  if (writes && !activity_.written.contains(call.path) && has_room_for(call.path)) activity_.written.insert(call.path);
  if (call.effect == Call::Effect::open) {
    thread.opened = call.path;
    thread.descriptor = result;
  }
}

void ActivityLog::failed(const Call& call, int error) {
  // These are answers that only a file that exists can give.
  if (error == EEXIST || error == EINVAL || error == EISDIR) {
    see(call.path);
    return;
  }
  constexpr int first_restart_code = 512;
  if (error == EINTR || error >= first_restart_code) return;
  const std::string& path = error == ENOENT && !call.source.empty() ? call.source : call.path;
  if (!activity_.missing.contains(path) && !activity_.refused.contains(path) && !has_room_for(path)) return;
  if (error == ENOENT && call.effect == Call::Effect::execute && ::access(path.c_str(), F_OK) == 0) {
    use(path);
    activity_.refused[path] = missing_interpreter_of(path);
  } else if (error == ENOENT || error == ENOTDIR) {
    activity_.missing.try_emplace(path);
  } else {
    activity_.refused[path] = std::generic_category().message(error);
  }
  Strings& latest = activity_.last_failures;
  std::erase(latest, path);
  if (latest.size() == most_last_failures) latest.erase(latest.begin());
  latest.push_back(path);
}

void ActivityLog::loaded(pid_t thread, int descriptor) {
  const Thread& state = threads_[thread];
  const std::string real = proc_link(thread, fmt::format("fd/{}", descriptor));
  std::error_code error;
  const bool just_opened =
      state.descriptor == descriptor && (real.empty() || fs::equivalent(real, state.opened, error));
  const std::string& name = just_opened ? state.opened : real;
  const std::string& key = real.empty() ? name : real;
  if (!name.starts_with('/') || name.ends_with(" (deleted)") || asked_names_.contains(key) || !has_room_for(name))
    return;
  asked_names_[key] = name;
  activity_.libraries.push_back(name);
  if (key != name) activity_.real_paths[name] = key;
}

void ActivityLog::executed(pid_t thread, pid_t former) {
  started_ = true;
  const std::optional<Call> call = threads_[former].pending;
  threads_.erase(former);
  threads_.erase(thread);
  if (call) {
    use(call->path);
    climb(*call);
    if (!programs_.contains(call->path) && has_room_for(call->path)) {
      programs_.insert(call->path);
      activity_.programs.push_back(call->path);
    }
  }
  // The kernel itself opens a script's interpreter and the dynamic linker.
  if (program_of(thread).emulated) return;
  for (const MappedFile& file : mapped_files(thread)) use(file.path);
}

void ActivityLog::exiting(pid_t thread, bool crashed) {
  if (started_ && (crashed || process_of(thread) == thread)) bindings_.examine(thread, crashed);
}

void ActivityLog::see(const std::string& path) {
  if (activity_.used.contains(path)) return;
  use(path);
  if (activity_.used.contains(path)) activity_.unread.insert(path);
}

void ActivityLog::climb(const Call& call) {
  if (!call.climbed.empty() && !activity_.climbed.contains(call.climbed) && has_room_for(call.climbed)) {
    activity_.climbed.insert(call.climbed);
  }
}

void ActivityLog::use(const std::string& path) {
  activity_.unread.erase(path);
  if (activity_.used.contains(path) || activity_.written.contains(path) || !has_room_for(path)) return;
  activity_.used.insert(path);
}

bool ActivityLog::has_room_for(const std::string& path) {
  bytes_ += path.size();
  activity_.truncated = bytes_ > most_path_bytes;
  return !activity_.truncated;
}

Activity ActivityLog::finish() {
  // A file that the command went on to make was not lacking.
  std::erase_if(activity_.missing, [&](const auto& entry) {
    return activity_.written.contains(entry.first) || activity_.used.contains(entry.first);
  });
  std::erase_if(activity_.last_failures, [&](const std::string& path) {
    return !activity_.missing.contains(path) && !activity_.refused.contains(path);
  });
  add_near_misses(activity_.missing);
  activity_.takeovers = bindings_.takeovers();
  for (Takeover& takeover : activity_.takeovers) {
    for (std::string* path : {&takeover.provider, &takeover.displaced}) {
      if (const auto asked = asked_names_.find(*path); asked != asked_names_.end()) *path = asked->second;
    }
  }
  return std::move(activity_);
}

}  // namespace reprobox::sandbox

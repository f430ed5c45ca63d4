#include "sandbox/confine/limits.hpp"

#include <algorithm>

#include "sandbox/base/error.hpp"

namespace reprobox::sandbox {

namespace {

struct FixedLimit {
  const char* name;
  int resource;
  std::uint64_t value;
};

// No Spec chooses these, and the user's own shell must not. The values are the kernel's defaults; that for pending
// signals depends on the memory, and this is about what 1 GiB gives.
constexpr FixedLimit fixed_limits[] = {{"CPU seconds", RLIMIT_CPU, unlimited},
                                       {"data size", RLIMIT_DATA, unlimited},
                                       {"resident memory", RLIMIT_RSS, unlimited},
                                       {"file locks", RLIMIT_LOCKS, unlimited},
                                       {"real-time microseconds", RLIMIT_RTTIME, unlimited},
                                       {"locked memory", RLIMIT_MEMLOCK, 8 * mebibyte},
                                       {"message queues", RLIMIT_MSGQUEUE, 819'200},
                                       {"pending signals", RLIMIT_SIGPENDING, 3500},
                                       {"raising the priority", RLIMIT_NICE, 0},
                                       {"real-time priority", RLIMIT_RTPRIO, 0}};

}  // namespace

ResourceLimits::ResourceLimits(const Spec& spec, std::vector<Missing>& missing) {
  const auto add = [&](int resource, std::uint64_t wanted, bool hard) {
    rlimit host{};
    check(::getrlimit(resource, &host), "read a resource limit");
    const rlim_t value = std::min<rlim_t>(wanted, host.rlim_max);
    limits_.emplace_back(resource, rlimit{value, hard ? value : host.rlim_max});
    return value;
  };
  const auto say_if_lower = [&](const char* name, rlim_t value, std::uint64_t wanted, std::optional<Setting> setting) {
    if (value >= wanted) return;
    missing.emplace_back(fmt::format("The limit on {} is {}, this host's hard limit, instead of {}.", name, value,
                                     wanted == unlimited ? "none" : std::to_string(wanted)),
                         setting);
  };
  // A limit below the usual one is hard, as after `ulimit`. Otherwise the script may raise it, as on any machine.
  const auto add_setting = [&](const char* name, int resource, std::uint64_t Limits::*member, Setting setting) {
    const std::uint64_t wanted = spec.limits.*member;
    say_if_lower(name, add(resource, wanted, wanted < Limits{}.*member), wanted, setting);
  };
  add_setting("stack", RLIMIT_STACK, &Limits::stack, Setting::stack);
  add_setting("nofile", RLIMIT_NOFILE, &Limits::nofile, Setting::nofile);
  add_setting("file_size", RLIMIT_FSIZE, &Limits::file_size, Setting::file_size);
  for (const FixedLimit& limit : fixed_limits) {
    say_if_lower(limit.name, add(limit.resource, limit.value, limit.value != unlimited), limit.value, {});
  }
  // The init counts as one.
  const std::uint64_t processes = spec.limits.processes;
  say_if_lower("processes", add(RLIMIT_NPROC, std::max(processes, processes + 1), true), processes, Setting::processes);
  // 1, unlike 0, also keeps the kernel from piping a core to the host's crash handler. It is soft, because a script
  // from a bug report often begins with `ulimit -c unlimited`, and `sh -e` would stop there.
  add(RLIMIT_CORE, 1, false);
  add_setting("address_space", RLIMIT_AS, &Limits::address_space, Setting::address_space);
}

void ResourceLimits::apply() const {
  for (const auto& [resource, limit] : limits_) check(::setrlimit(resource, &limit), "set a resource limit");
}

}  // namespace reprobox::sandbox

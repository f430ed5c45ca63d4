#include "sandbox/launch/cgroups.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/entries.hpp"
#include "sandbox/confine/host.hpp"

namespace reprobox::sandbox {
namespace {

constexpr std::string_view cgroup_prefix = "reprobox-";

bool lists(std::string_view words, const std::string& word) {
  const Strings items = split(words, ", \n");
  return std::find(items.begin(), items.end(), word) != items.end();
}

// Where a group with this controller can be made. Lines are "id:controllers:path", with no controllers in version 2.
fs::path parent_group(const std::string& controller) {
  const fs::path top = "/sys/fs/cgroup";
  fs::path unified;
  for (const std::string& line : split(read_file("/proc/self/cgroup"), "\n")) {
    const std::size_t first = line.find(':') + 1;
    const std::size_t second = line.find(':', first);
    const fs::path own = fs::path(line.substr(second + 1)).relative_path();
    if (lists(line.substr(first, second - first), controller)) return top / controller / own;
    // In version 2 a group with processes in it cannot share a controller out, so ours goes beside it.
    if (first == second) unified = top / own.parent_path();
  }
  if (!lists(read_file(unified / "cgroup.subtree_control"), controller)) throw Error(Fault::machine, "not delegated");
  return unified;
}

// A reprobox that was killed leaves its groups. The kernel removes none that is in use.
void remove_stale_groups(const fs::path& parent) {
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, unreadable)) {
    if (entry.path().filename().native().starts_with(cgroup_prefix) &&
        entry.last_write_time(unreadable) < fs::file_time_type::clock::now() - std::chrono::minutes(10)) {
      ::rmdir(entry.path().c_str());
    }
  }
}

}  // namespace

Cgroups::Cgroups(const Spec& spec, Strings& missing) {
  if (!spec.confined) return;
  const Limits& limits = spec.limits;
  if (limits.memory != unlimited && !limit("memory", limits.memory)) {
    missing.emplace_back("Memory is not limited: this host gives us no control group for it.");
  }
  // The kernel exempts root from RLIMIT_NPROC. pid_max then serves, but is too coarse for a small limit.
  const bool pid_max_serves = has_private_pid_max() && limits.processes >= Limits{}.processes;
  if (limits.processes != unlimited && !pid_max_serves && is_real_root() && !limit("pids", limits.processes)) {
    missing.emplace_back("The limit on processes is not kept: root needs a control group for it, and got none.");
  }
}

Cgroups::~Cgroups() {
  for (const fs::path& folder : folders_) ::rmdir(folder.c_str());
}

bool Cgroups::limit(const std::string& controller, std::uint64_t value) {
  static std::atomic<std::uint64_t> count;
  if (name_.empty()) name_ = fmt::format("{}{}-{}", cgroup_prefix, ::getpid(), count++);
  try {
    const fs::path folder = parent_group(controller) / name_;
    if (folders_.empty() || folders_.back() != folder) {
      remove_stale_groups(folder.parent_path());
      check(::mkdir(folder.c_str(), 0755), "make a control group");
      folders_.push_back(folder);
      entrances_.push_back(open_file(folder / "cgroup.procs", O_WRONLY));
    }
    const auto set = [&](const char* name, std::uint64_t to) {
      const bool present = fs::exists(folder / name);
      if (present) write_setting(folder / name, std::to_string(to));
      return present;
    };
    if (controller == "pids") return set("pids.max", value);
    const bool limited = set("memory.max", value) || set("memory.limit_in_bytes", value);
    if (!set("memory.swap.max", 0)) set("memory.memsw.limit_in_bytes", value);
    return limited;
  } catch (const Error&) {
    return false;
  }
}

std::vector<int> Cgroups::entrances() const {
  std::vector<int> numbers(entrances_.size());
  std::transform(entrances_.begin(), entrances_.end(), numbers.begin(), [](const Fd& fd) { return fd.get(); });
  return numbers;
}

}  // namespace reprobox::sandbox

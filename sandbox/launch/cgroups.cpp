#include "sandbox/launch/cgroups.hpp"

#include <fcntl.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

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

bool has_swap() {
  struct sysinfo machine {};
  check(::sysinfo(&machine), "ask about swap");
  return machine.totalswap > 0;
}

}  // namespace

Cgroups::Cgroups(const Spec& spec, std::vector<Missing>& missing) {
  if (spec.mode != Mode::sandbox) return;
  const Limits& limits = spec.limits;
  if (limits.memory != unlimited) {
    if (!set("memory", "max", limits.memory) && !set("memory", "limit_in_bytes", limits.memory)) {
      missing.emplace_back("Memory is not limited: this host gives us no control group for it.", Setting::memory);
    } else if (!set("memory", "swap.max", 0) && !set("memory", "memsw.limit_in_bytes", limits.memory) && has_swap()) {
      missing.emplace_back("Memory beyond the limit goes to swap: this host's control groups do not count swap.");
    }
  }
  if (limits.processes != unlimited && !pid_max_can_limit(limits.processes) && is_real_root() &&
      !set("pids", "max", limits.processes)) {
    missing.emplace_back("The limit on processes is not kept: root needs a control group for it, and got none.",
                         Setting::processes);
  }
}

Cgroups::~Cgroups() {
  for (const auto& [parent, group] : groups_) ::rmdir(group.folder.c_str());
}

const fs::path& Cgroups::group_in(const fs::path& parent) {
  Group& group = groups_[parent];
  if (group.folder.empty()) {
    remove_stale_groups(parent);
    std::string name = parent / fmt::format("{}XXXXXX", cgroup_prefix);
    if (::mkdtemp(name.data()) == nullptr) throw_errno("make a control group");
    group.folder = name;
  }
  if (!group.entrance) group.entrance = open_file(group.folder / "cgroup.procs", O_WRONLY);
  return group.folder;
}

bool Cgroups::set(const std::string& controller, std::string_view setting, std::uint64_t value) {
  try {
    write_setting(group_in(parent_group(controller)) / fmt::format("{}.{}", controller, setting),
                  std::to_string(value));
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::vector<int> Cgroups::entrances() const {
  std::vector<int> numbers;
  for (const auto& [parent, group] : groups_) {
    if (group.entrance) numbers.push_back(group.entrance.get());
  }
  return numbers;
}

}  // namespace reprobox::sandbox

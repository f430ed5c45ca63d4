#include "sandbox/confine/root.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/entries.hpp"
#include "sandbox/confine/host.hpp"
#include "sandbox/confine/kernel_files.hpp"
#include "sandbox/confine/layers.hpp"
#include "sandbox/confine/mounts.hpp"
#include "sandbox/confine/namespaces.hpp"
#include "sandbox/confine/one_user.hpp"
#include "sandbox/confine/placements.hpp"
#include "sandbox/confine/remedies.hpp"
#include "sandbox/confine/syscalls.hpp"

namespace reprobox::sandbox {
namespace {

constexpr const char* new_root = "r";
constexpr std::uint64_t reserved_pids = 300;  // they are not used twice, so they come on top of a limit
constexpr std::uint64_t largest_pid_max = 4 * mebibyte;

struct HostTree {
  std::string target;
  bool folder;
  Fd tree;
};

// Outer targets come first. A guest has restricted its mounts already, as its kernel may be too old to do so here.
std::vector<HostTree> clone_host_trees(const Spec& spec) {
  std::vector<HostTree> trees;
  for (const Mount& mount : spec.mounts) {
    Fd tree = clone_tree(mount.host, spec.in_guest ? 0 : inert | (mount.writable ? 0 : read_only));
    trees.push_back({mount.target, fs::is_directory(mount.host), std::move(tree)});
  }
  std::stable_sort(trees.begin(), trees.end(), [](const auto& a, const auto& b) { return a.target < b.target; });
  return trees;
}

}  // namespace

Root::Root(const Blank& blank) : real_root_(is_real_root()) {
  ::umask(0);
  const auto first_mounts = [&] {
    // A guest's own root has made the mounts that an older kernel refuses to a user namespace.
    if (!blank.in_guest && !has_mount_setattr()) throw Error(Fault::machine, "this kernel is too old");
    mount_memory(scratch_point, blank.disk, 0755);
    check(::chdir(scratch_point), "enter the scratch space");
    make_dev(blank);
    make_sys();
  };
  with_remedy(first_mounts, namespace_remedy);
  fresh_proc_ = make_proc(blank);
  if (fresh_proc_) {
    write_setting("proc/sys/user/max_user_namespaces", "0");
  } else {
    forbid_user_namespaces();
  }
  if (real_root_) {
    make_folder("settings");  // stays writable, and is left behind with the old root
    bind_tree("proc/sys", "settings", 0);
  }
  seal_proc(fresh_proc_, real_root_);
}

void Root::restrict_kernel(const Spec& spec, std::vector<Missing>& missing) const {
  if (!fresh_proc_) missing.emplace_back("No fresh /proc: the script can see this host's process list.");
  const std::uint64_t processes = spec.limits.processes;
  if (real_root_ && processes != unlimited && pid_max_can_limit(processes)) {
    if (fresh_proc_) {
      const std::uint64_t pid_max = std::min(processes, largest_pid_max - reserved_pids) + reserved_pids;
      write_setting("settings/kernel/pid_max", std::to_string(pid_max));
    } else {
      missing.emplace_back("The limit on processes is not kept: root needs a fresh /proc for it.", Setting::processes);
    }
  }
  if (spec.in_guest) repeat_guest_sysctls(*spec.in_guest, "settings");
  if (spec.system.aslr && !spec.in_guest && setting_is("proc/sys/kernel/randomize_va_space", "0")) {
    missing.emplace_back("Addresses are not randomised: this host has turned that off with kernel.randomize_va_space.",
                         Setting::aslr);
  }
  check(::sethostname(spec.system.hostname.data(), spec.system.hostname.size()), "set the host name to '{}'",
        spec.system.hostname);
}

fs::path Root::make_mount_point(const fs::path& target, bool folder) {
  fs::path point = resolve_in("/", target);
  const std::vector<fs::path> folders = make_folders(folder ? point : point.parent_path());
  made_.insert(made_.end(), folders.begin(), folders.end());
  if (!fs::exists(point)) {
    make_file(point);
    made_.push_back(point);
  }
  return point;
}

void Root::enter(const Spec& spec, const fs::path& disk, std::vector<Missing>& missing) {
  restrict_kernel(spec, missing);
  mount_layers(new_root, spec, disk, missing);
  for (const Placement& placement : spec.placements) place(new_root, placement);
  for (const char* name : {"proc", "dev", "sys"}) {
    const fs::path point = fs::path(new_root) / name;
    if (!fs::is_directory(fs::symlink_status(point))) {
      throw Error(Fault::environment, fmt::format("/{} must be a folder", name));
    }
    move_tree(name, point);
  }
  const std::vector<HostTree> trees = clone_host_trees(spec);
  pivot_into(new_root);

  if (!spec.system.tmp_exec) {
    const fs::path tmp = make_mount_point("/tmp", true);
    bind_tree(tmp, tmp, MOUNT_ATTR_NOEXEC);
  }
  for (const HostTree& tree : trees) {
    mounted_.push_back(make_mount_point(tree.target, tree.folder));
    if (mounted_.back() == "/") throw Error(Fault::environment, "a mount cannot replace /");
    attach_tree(tree.tree, mounted_.back());
  }
  if (!spec.command.empty()) make_mount_point(spec.folder, true);
  name_servers_that_need_a_user(spec, missing);
}

void Root::tidy() const {
  std::for_each(mounted_.rbegin(), mounted_.rend(),
                [](const fs::path& point) { ::umount2(point.c_str(), MNT_DETACH | UMOUNT_NOFOLLOW); });
  // A folder that the command has filled stays.
  std::for_each(made_.rbegin(), made_.rend(), [](const fs::path& path) { std::remove(path.c_str()); });
}

}  // namespace reprobox::sandbox

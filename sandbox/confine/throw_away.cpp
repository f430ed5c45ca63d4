#include "sandbox/confine/throw_away.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/entries.hpp"
#include "sandbox/confine/host_view.hpp"
#include "sandbox/confine/mounts.hpp"
#include "sandbox/confine/namespaces.hpp"
#include "sandbox/confine/placements.hpp"

namespace reprobox::sandbox {
namespace {

constexpr const char* view_root = "view";

// Below /sys, these have entries that `rm` can remove: firmware variables, crash logs, control groups.
bool has_removable_entries(const std::string& type) {
  static const std::set<std::string> types{"bpf",      "cgroup", "cgroup2", "configfs",
                                           "efivarfs", "pstore", "resctrl", "tmpfs"};
  return types.contains(type);
}

// `touch /dev/null` needs a writable mount, through which its owner must not be able to change the real one.
void show_null_device(const fs::path& target) {
  struct stat null {};
  check(::stat("/dev/null", &null), "find /dev/null");
  if (::mknod("null", S_IFCHR | 0666, null.st_rdev) == 0) {
    bind_tree("null", target, 0);
  } else if (::geteuid() != 0 && null.st_uid != ::geteuid()) {
    bind_tree("/dev/null", target, 0);
  }
}

// `devices` is read-only, which keeps its nodes from being removed and not from being written.
void show_kernel_files(const Fd& devices, const std::map<fs::path, std::string>& mounts, HostView& view) {
  const fs::path root = view_root;
  attach_tree(devices, root / "dev");
  show_null_device(root / "dev/null");
  if (fs::is_directory(fs::symlink_status("/dev/shm"))) view.show("/dev/shm", root / "dev/shm");
  bind_tree("/proc", root / "proc", 0);
  if (!fs::is_directory("/sys")) return;
  bind_tree("/sys", root / "sys", 0);
  for (const auto& [point, type] : mounts) {
    if (!is_beneath(point, "/sys") || !has_removable_entries(type) || ::access(point.c_str(), F_OK) < 0) continue;
    attach_tree(clone_tree(point, read_only), root / point.relative_path());
  }
}

// Through an overlay a socket leads nowhere, and the command may need the display, a database or an agent.
void show_sockets() {
  if (::access("/proc/net/unix", R_OK) < 0) return;
  std::set<std::string> names;
  for (const std::string& line : split_lines(read_file("/proc/net/unix"))) {
    if (const std::size_t space = line.find(" /"); space != std::string::npos) names.insert(line.substr(space + 1));
  }
  for (const std::string& name : names) {
    std::error_code unreachable;
    const fs::path socket = fs::canonical(name, unreachable);
    const fs::path shown = view_root / socket.relative_path();
    try {
      if (fs::is_socket(socket, unreachable) && !fs::equivalent(socket.parent_path(), shown.parent_path())) {
        attach_tree(clone_tree(socket, read_only), shown);
      }
    } catch (const std::runtime_error&) {
      if (fs::is_socket(shown, unreachable) && fs::is_socket(socket, unreachable)) throw;  // else its server has ended
    }
  }
}

fs::path mount_point_for(const Mount& mount) {
  fs::path point = resolve_in(view_root, mount.target);
  if (point == view_root) throw Error(Fault::environment, "a mount cannot replace /");
  const bool folder = fs::is_directory(mount.host);
  make_folders(folder ? point : point.parent_path());
  if (!fs::exists(point)) make_file(point);
  return point;
}

// Only a mount of the view can be in the way.
void place_in_view(const Placement& placement) {
  const fs::path target = placement.target;
  if (placement.kind != Placement::Kind::folder && target.has_filename()) {
    const fs::path name = resolve_in(view_root, target.parent_path()) / target.filename();
    while (::umount2(name.c_str(), MNT_DETACH | UMOUNT_NOFOLLOW) == 0) continue;
  }
  place(view_root, placement);
}

// Writable mounts come last, so that nothing is made in one.
void apply_changes(const Spec& spec, HostView& view) {
  std::vector<Mount> mounts = spec.mounts;
  std::stable_sort(mounts.begin(), mounts.end(), [](const Mount& a, const Mount& b) { return a.target < b.target; });
  for (const Mount& mount : mounts) {
    if (mount.writable) continue;
    if (mount.beneath.empty()) {
      view.show(mount.host, mount_point_for(mount));
    } else {
      view.overlay(mount.host, mount_point_for(mount), mount.beneath);
    }
  }
  for (const Placement& placement : spec.placements) place_in_view(placement);
  for (const Alias& alias : spec.aliases) {
    bind_tree(resolve_in(view_root, alias.folder), mount_point_for({alias.folder, alias.target}), 0);
  }
  make_folders(resolve_in(view_root, spec.folder));
  for (const Mount& mount : mounts) {
    if (mount.writable) attach_tree(clone_tree(mount.host, 0), mount_point_for(mount));
  }
}

// The view is prepared for writes to the command's folder, which it knows by its real path.
Spec with_real_folder(Spec spec) {
  for (const Alias& alias : spec.aliases) {
    if (is_beneath(spec.folder, alias.target)) spec.folder.replace(0, alias.target.size(), alias.folder);
  }
  return spec;
}

}  // namespace

void enter_throw_away_root(const Spec& spec, const fs::path& disk, std::vector<Missing>& missing) {
  const bool all_ids = unshare_mounts();
  const mode_t users_umask = ::umask(0);
  const std::map<fs::path, std::string> mounts = host_mounts();
  const Fd devices = clone_tree("/dev", read_only);
  check(::mount("tmpfs", scratch_point, "tmpfs", 0, "mode=755"), "mount a tmpfs");  // of half the memory
  check(::chdir(scratch_point), "enter the scratch space");
  make_folder(view_root);
  make_folder("writes");

  HostView view(with_real_folder(spec), disk.empty() ? "writes" : disk, mounts, all_ids);
  view.show("/", view_root);
  view.require_an_overlay();
  show_kernel_files(devices, mounts, view);
  show_sockets();
  apply_changes(spec, view);
  view.add_what_is_missing(missing);
  pivot_into(view_root);
  ::umask(users_umask);
}

}  // namespace reprobox::sandbox

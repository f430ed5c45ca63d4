#include "sandbox/confine/mounts.hpp"

#include <fcntl.h>
#include <mntent.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/entries.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {
namespace {

// As it was done before Linux 5.12, for a guest with such a kernel. A user namespace may drop none of a mount's flags.
void restrict_each_mount(const fs::path& mounted, std::uint64_t attributes) {
  const std::string top = fs::absolute(mounted);
  for (const auto& [point, type] : host_mounts()) {
    if (point != top && !point.native().starts_with(top + "/")) continue;
    struct statvfs status {};
    check(::statvfs(point.c_str(), &status), "read the flags of {}", point.native());
    const auto flag = [&](std::uint64_t attribute, unsigned long old, unsigned long result) {
      return (attributes & attribute) != 0 || (status.f_flag & old) != 0 ? result : 0;
    };
    const unsigned long flags =
        flag(MOUNT_ATTR_RDONLY, ST_RDONLY, MS_RDONLY) | flag(MOUNT_ATTR_NOSUID, ST_NOSUID, MS_NOSUID) |
        flag(MOUNT_ATTR_NODEV, ST_NODEV, MS_NODEV) | flag(MOUNT_ATTR_NOEXEC, ST_NOEXEC, MS_NOEXEC);
    check(::mount(nullptr, point.c_str(), nullptr, MS_REMOUNT | MS_BIND | flags, nullptr), "restrict the mount of {}",
          point.native());
  }
}

}  // namespace

bool has_mount_setattr() { return ::mount_setattr(-1, "", 0, nullptr, 0) == 0 || errno != ENOSYS; }

std::map<fs::path, std::string> host_mounts() {
  const std::unique_ptr<FILE, int (*)(FILE*)> table(::setmntent("/proc/self/mounts", "re"), ::endmntent);
  if (!table) throw_errno("list this machine's mounts");
  std::map<fs::path, std::string> mounts;
  while (const mntent* entry = ::getmntent(table.get())) mounts[entry->mnt_dir] = entry->mnt_type;
  return mounts;
}

Fd clone_tree(const fs::path& source, std::uint64_t attributes) {
  constexpr unsigned flags = OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_NO_AUTOMOUNT;
  Fd tree(check(::open_tree(AT_FDCWD, source.c_str(), flags), "mount {}", source.native()));
  if (attributes == 0) return tree;
  mount_attr change{.attr_set = attributes};
  check(::mount_setattr(tree.get(), "", AT_EMPTY_PATH | AT_RECURSIVE, &change, sizeof change),
        "restrict the mount of {}", source.native());
  return tree;
}

void attach_tree(const Fd& tree, const fs::path& target) {
  check(::move_mount(tree.get(), "", AT_FDCWD, target.c_str(), MOVE_MOUNT_F_EMPTY_PATH), "mount on {}",
        target.native());
}

void bind_tree(const fs::path& source, const fs::path& target, std::uint64_t attributes) {
  check(::mount(source.c_str(), target.c_str(), nullptr, MS_BIND | MS_REC, nullptr), "mount {}", source.native());
  if (attributes != 0) restrict_tree(target, attributes);
}

void restrict_tree(const fs::path& mounted, std::uint64_t attributes) {
  mount_attr change{.attr_set = attributes};
  const int result = ::mount_setattr(AT_FDCWD, mounted.c_str(), AT_RECURSIVE, &change, sizeof change);
  if (result < 0 && errno == ENOSYS) return restrict_each_mount(mounted, attributes);
  check(result, "restrict the mount of {}", mounted.native());
}

void move_tree(const fs::path& source, const fs::path& target) {
  check(::mount(source.c_str(), target.c_str(), nullptr, MS_MOVE, nullptr), "mount on {}", target.native());
}

void mount_memory(const fs::path& target, std::uint64_t size, mode_t mode) {
  // To tmpfs, 0 is no limit. Empty files cost memory too, so their number is limited with the size.
  const std::uint64_t bytes = size == unlimited ? 0 : std::max<std::uint64_t>(size, 1);
  const std::uint64_t files = size == unlimited ? 0 : size / (4 * kibibyte) + 4096;
  const std::string options = fmt::format("mode={:o},size={},nr_inodes={}", mode, bytes, files);
  check(::mount("tmpfs", target.c_str(), "tmpfs", MS_NOSUID | MS_NODEV, options.c_str()), "mount a tmpfs");
}

void mount_overlay(const std::string& target, const std::vector<fs::path>& lower, const fs::path& upper,
                   const fs::path& work, const OverlayOptions& options) {
  // The options must fit one page, and give meaning to ',' and ':'. Short links get round both.
  std::size_t count = 0;
  const auto link_to = [&](const fs::path& folder) {
    std::string name = fmt::format("{}{}", target, count++);
    make_link(name, folder);
    return name;
  };
  Strings names(lower.size());
  std::transform(lower.rbegin(), lower.rend(), names.begin(), link_to);
  make_folder(work);
  make_folder(target);
  // With index or xino on, the kernel marks each new folder opaque, and a kept layer would hide its neighbours' files.
  // Without volatile, unmounting syncs the whole disk.
  const std::string text =
      fmt::format("lowerdir={},upperdir={},workdir={},{},index=off,xino=off,volatile", join(names, ":"), link_to(upper),
                  link_to(work), options.privileged ? "redirect_dir=on" : "userxattr");
  check(::mount("overlay", target.c_str(), "overlay", options.flags, text.c_str()), "mount an overlay");
}

void pivot_into(const fs::path& folder) {
  check(::chdir(folder.c_str()), "enter the new root");
  // This stacks the old root on the new one, from where it can be taken off.
  check(::syscall(SYS_pivot_root, ".", "."), "change the root");
  check(::umount2(".", MNT_DETACH), "let go of the old root");
  check(::chdir("/"), "enter the new root");
}

}  // namespace reprobox::sandbox

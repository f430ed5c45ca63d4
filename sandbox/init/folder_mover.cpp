#include "sandbox/init/folder_mover.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/copies.hpp"
#include "sandbox/confine/mounts.hpp"

namespace reprobox::sandbox {
namespace {

constexpr TreeSize largest_moved_folder{200'000, gibibyte};

bool move_to_free_name(const fs::path& from, const fs::path& to) {
  return ::renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0;
}

// Only overlayfs knows which layer a folder lies in, so it is moved aside and back to find out.
void make_movable(const fs::path& folder) {
  struct statfs status {};
  if (!fs::is_directory(fs::symlink_status(folder)) || ::statfs(folder.c_str(), &status) < 0 ||
      status.f_type != OVERLAYFS_SUPER_MAGIC || ::access(folder.parent_path().c_str(), W_OK) < 0) {
    return;
  }
  const fs::path aside = folder.parent_path() / ".reprobox-moving";
  if (move_to_free_name(folder, aside)) {
    move_to_free_name(aside, folder);
    return;
  }
  if (errno != EXDEV || !room_left_by(folder, largest_moved_folder)) return;
  const std::map<fs::path, std::string> mounts = host_mounts();
  if (std::any_of(mounts.begin(), mounts.end(), [&](const auto& mount) { return is_beneath(mount.first, folder); })) {
    return;
  }
  try {
    copy_tree(folder, aside);
    remove_tree(folder);
  } catch (const std::runtime_error&) {
    remove_tree(aside);
    return;
  }
  move_to_free_name(aside, folder);
}

}  // namespace

void FolderMover::submit() const {
  try {
    listener_.hand_over(hold_calls({{"rename"}, {"renameat"}, {"renameat2"}}, OtherConventions::allowed));
  } catch (const Error&) {
    // It protects nothing, so the command can run without it.
  }
}

void FolderMover::start() {
  listener_.start([](const std::vector<FileChange>& changes) {
    for (const FileChange& change : changes) {
      try {
        if (change.kind == FileChange::Kind::old_name && change.path) make_movable(*change.path);
      } catch (const std::runtime_error&) {
        // The kernel gives the command its own answer.
      }
    }
    return true;
  });
}

}  // namespace reprobox::sandbox

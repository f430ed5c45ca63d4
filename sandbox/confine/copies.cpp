#include "sandbox/confine/copies.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <tuple>

#include "sandbox/base/error.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/units.hpp"
#include "sandbox/confine/entries.hpp"

namespace reprobox::sandbox {
namespace {

bool may(const fs::path& path, int access) { return ::access(path.c_str(), access) == 0; }

bool take_from(TreeSize& left, const fs::path& path, const CopyRules& rules) {
  struct stat status {};
  if (rules.leaves_out(path) || ::lstat(path.c_str(), &status) < 0) return true;
  const std::uint64_t bytes = S_ISREG(status.st_mode) ? status.st_size : 0;
  if (left.entries == 0 || left.bytes < bytes) return false;
  left = {left.entries - 1, left.bytes - bytes};
  if (!S_ISDIR(status.st_mode)) return true;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, unreadable)) {
    if (!take_from(left, entry.path(), rules)) return false;
  }
  return true;
}

void copy_entry(const fs::path& original, const fs::path& copy, const CopyRules& rules) {
  const fs::file_status status = fs::symlink_status(original);
  if (fs::is_symlink(status)) return make_link(copy, rules.link_target(fs::read_symlink(original)));
  if (fs::is_regular_file(status) && may(original, R_OK)) return copy_regular_file(original, copy);
  if (fs::is_fifo(status)) {
    check(::mkfifo(copy.c_str(), 0600), "make the pipe {}", copy.native());
  } else if (fs::is_directory(status) && may(original, R_OK | X_OK)) {
    make_folder(copy, 0700);
    for (const fs::directory_entry& entry : fs::directory_iterator(original)) {
      copy_tree(entry.path(), copy / entry.path().filename(), rules);
    }
  } else {
    return make_link(copy, original);
  }
  copy_attributes(original, copy);
}

}  // namespace

void copy_attributes(const fs::path& original, const fs::path& copy) {
  struct stat status {};
  check(::stat(original.c_str(), &status), "read the mode of {}", original.native());
  mode_t mode = status.st_mode & 07777;
  if (::geteuid() == 0) {
    std::ignore = ::chown(copy.c_str(), status.st_uid, status.st_gid);
  } else {
    mode &= ~static_cast<mode_t>(S_IRWXU | S_ISUID);
    mode |=
        (may(original, R_OK) ? S_IRUSR : 0) | (may(original, W_OK) ? S_IWUSR : 0) | (may(original, X_OK) ? S_IXUSR : 0);
  }
  check(::chmod(copy.c_str(), mode), "set the mode of {}", copy.native());
  const std::array times{status.st_atim, status.st_mtim};
  check(::utimensat(AT_FDCWD, copy.c_str(), times.data(), 0), "set the times of {}", copy.native());
}

void copy_regular_file(const fs::path& original, const fs::path& copy) {
  const Fd from = open_file(original, O_RDONLY);
  const Fd to = open_file(copy, O_WRONLY | O_CREAT | O_EXCL);
  if (::ioctl(to.get(), FICLONE, from.get()) < 0) {
    while (check(::sendfile(to.get(), from.get(), nullptr, 64 * mebibyte), "copy {}", original.native()) > 0) continue;
  }
  copy_attributes(original, copy);
}

void copy_tree(const fs::path& original, const fs::path& copy, const CopyRules& rules) {
  interrupt::stop_if_asked();
  if (rules.leaves_out(original)) return;
  try {
    copy_entry(original, copy, rules);
  } catch (const std::runtime_error& error) {
    // Other programs go on working in the folder.
    std::error_code gone;
    if (as_error(error).fault() == Fault::interrupt || fs::exists(fs::symlink_status(original, gone))) throw;
  }
}

std::optional<TreeSize> room_left_by(const fs::path& tree, TreeSize room, const CopyRules& rules) {
  return take_from(room, tree, rules) ? std::optional(room) : std::nullopt;
}

}  // namespace reprobox::sandbox

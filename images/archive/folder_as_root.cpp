#include "images/archive/folder_as_root.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sandbox/base/error.hpp"

namespace reprobox::images {

FolderAsRoot::FolderAsRoot(const fs::path& folder) : root_(open_file(folder, O_PATH | O_DIRECTORY)) {}

Fd FolderAsRoot::open(const fs::path& name, int flags) const {
  open_how how{.flags = static_cast<unsigned>(flags | O_CLOEXEC), .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
  long number = -1;
  do {  // EAGAIN means that a rename or mount anywhere on the machine raced with a ".."
    number = ::syscall(SYS_openat2, root_.get(), name.empty() ? "." : name.c_str(), &how, sizeof how);
  } while (number < 0 && errno == EAGAIN);
  if (number < 0 && errno == ENOSYS) {
    throw Error(Fault::machine, "this kernel has no openat2, without which archives cannot be unpacked safely",
                "Use Linux 5.11 or newer.");
  }
  return Fd(static_cast<int>(number));
}

Fd FolderAsRoot::folder(const fs::path& name) const {
  constexpr int flags = O_RDONLY | O_DIRECTORY;
  Fd found = open(name, flags);
  if (!found && errno == ENOENT && name.has_filename()) {
    const Fd parent = folder(name.parent_path());
    if (::mkdirat(parent.get(), name.filename().c_str(), 0755) == 0) {
      check(::fchmodat(parent.get(), name.filename().c_str(), 0755, 0), "set the mode of {}", name.native());
    } else if (errno != EEXIST) {
      throw_errno(fmt::format("make the folder {}", name.native()));
    }
    found = open(name, flags);
  }
  if (!found && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG)) {
    throw Error(Fault::input, fmt::format("{} is used as a folder, and is not one", name.native().substr(0, 200)));
  }
  check(found.get(), "open the folder {}", name.native());
  return found;
}

std::optional<fs::path> FolderAsRoot::find(const fs::path& name) const {
  const Fd file = open(name, O_PATH);
  if (!file || !fs::is_regular_file(path_of(file))) return std::nullopt;
  return fs::read_symlink(path_of(file));
}

std::optional<std::string> FolderAsRoot::read(const fs::path& name, std::size_t limit) const {
  const std::optional<fs::path> path = find(name);
  return path ? std::optional(read_file(*path, limit)) : std::nullopt;
}

void FolderAsRoot::write(const fs::path& name, std::string_view content, mode_t mode) const {
  const Fd parent = folder(name.parent_path());
  write_file(path_of(parent) / name.filename(), content, mode, Durability::cache);
}

fs::path path_of(const Fd& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

}  // namespace reprobox::images

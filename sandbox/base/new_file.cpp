#include "sandbox/base/new_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <random>

#include "sandbox/base/error.hpp"

namespace reprobox {
namespace {

fs::path or_current(const fs::path& folder) { return folder.empty() ? "." : folder; }

// Some file systems cannot sync, and say so with EINVAL.
void sync_descriptor(int descriptor, const fs::path& path) {
  if (::fsync(descriptor) < 0 && errno != EINVAL) throw_errno(fmt::format("write {} to its disk", path.native()));
}

}  // namespace

NewFile::NewFile(const fs::path& folder)
    : file_(::open(or_current(folder).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600)) {
  if (file_) return;
  std::string name = folder / ".draft-XXXXXX";
  file_.reset(check(::mkostemp(name.data(), O_CLOEXEC), "write in {}", or_current(folder).native()));
  draft_ = name;
}

NewFile::~NewFile() {
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void NewFile::publish(const fs::path& path, mode_t mode, Durability durability) {
  check(::fchmod(file_.get(), mode), "set the mode of {}", path.native());
  if (durability == Durability::lasting) sync_descriptor(file_.get(), path);
  // A link cannot replace a file. Where there is one, ours has another name for the moment between two calls.
  const std::string nameless = fmt::format("/proc/self/fd/{}", file_.get());
  for (fs::path name = path; draft_.empty();) {
    if (::linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) {
      if (name != path) draft_ = name;
      break;
    }
    if (errno != EEXIST) throw_errno(fmt::format("write {}", path.native()));
    name.replace_filename(fmt::format(".draft-{:08x}", std::random_device()()));
  }
  if (!draft_.empty()) check(::rename(draft_.c_str(), path.c_str()), "write {}", path.native());
  draft_.clear();
  if (durability == Durability::lasting) sync_folder(path.parent_path());
}

void sync_folder(const fs::path& folder) {
  const Fd handle(::open(or_current(folder).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!handle && errno == EACCES) return;  // a drop box, which we may write to and not open
  sync_descriptor(check(handle.get(), "open {}", folder.native()), folder);
}

void sync_file_system(const fs::path& path) {
  check(::syncfs(open_file(path, O_RDONLY).get()), "write {} to its disk", path.native());
}

void create_lasting_folders(const fs::path& folder) {
  if (folder.empty() || fs::is_directory(folder)) return;
  create_lasting_folders(folder.parent_path());
  fs::create_directory(folder);
  sync_folder(folder.parent_path());
}

}  // namespace reprobox

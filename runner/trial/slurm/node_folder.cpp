#include "runner/trial/slurm/node_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::slurm {

NodeFolder::NodeFolder(const fs::path& parent) : path_(parent / fmt::format("reprobox-{}", ::geteuid())) {
  if (::mkdir(path_.c_str(), 0700) != 0 && errno != EEXIST) throw_errno("make " + path_.native());
  struct stat status {};
  check(::lstat(path_.c_str(), &status), "look at {}", path_.native());
  if (!S_ISDIR(status.st_mode) || status.st_uid != ::geteuid() || (status.st_mode & 0077) != 0) {
    throw Error(Fault::machine, fmt::format("{} is not a folder of this user's alone", path_.native()),
                "Remove it, or set REPROBOX_SLURM_STORE to a folder on the nodes' own disks.");
  }
  presence_ = open_file(path_, O_RDONLY | O_DIRECTORY);
  check(TEMP_FAILURE_RETRY(::flock(presence_.get(), LOCK_SH)), "lock {}", path_.native());
}

NodeFolder::~NodeFolder() {
  // Letting go first means that of two who leave together, one finds itself alone.
  ::flock(presence_.get(), LOCK_UN);
  if (::flock(presence_.get(), LOCK_EX | LOCK_NB) != 0) return;
  try {
    // Slurm may kill a worker while it leaves, and the next one must not find half a store.
    const fs::path gone = path_ / "gone";
    remove_tree(gone);
    if (fs::exists(store())) fs::rename(store(), gone);
    remove_tree(gone);
  } catch (const std::exception& error) {
    progress::warn(error.what());
  }
}

}  // namespace reprobox::slurm

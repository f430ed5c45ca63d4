#include "images/store/sync.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <vector>

#include "sandbox/base/error.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/base/new_file.hpp"

namespace reprobox::images {
namespace {

void sync_file(const fs::path& path) {
  // EINVAL: this file system cannot sync.
  if (::fsync(open_file(path, O_RDONLY).get()) != 0 && errno != EINVAL) {
    throw_errno(fmt::format("write {} to its disk", path.native()));
  }
}

}  // namespace

// Each fsync waits for the disk, which for the thousands of files of a root would take longer than building it. One
// syncfs covers them all, but also waits for what other programs have written, so a few files are synced one by one.
void sync_tree(const fs::path& folder) {
  constexpr std::size_t few = 8;
  std::vector<fs::path> entries{folder};
  std::error_code unreadable;
  for (fs::recursive_directory_iterator entry(folder, unreadable); entry != end(entry) && entries.size() <= few;
       entry.increment(unreadable)) {
    entries.push_back(*entry);
  }
  bool one_by_one = !unreadable && entries.size() <= few;
  for (const fs::path& entry : entries) {
    const fs::file_status status = fs::symlink_status(entry, unreadable);
    one_by_one &= (fs::is_regular_file(status) || fs::is_directory(status)) && ::access(entry.c_str(), R_OK) == 0;
  }
  if (!one_by_one) return sync_file_system(folder);
  for (const fs::path& entry : entries) sync_file(entry);
}

}  // namespace reprobox::images

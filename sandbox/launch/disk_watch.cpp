#include "sandbox/launch/disk_watch.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "sandbox/base/error.hpp"

namespace reprobox::sandbox {
namespace {

std::uint64_t free_space(const fs::path& folder) {
  std::error_code gone;  // which gives the largest number
  return folder.empty() ? unlimited : fs::space(folder, gone).available;
}

std::uint64_t space_used_by(const fs::path& folder) {
  std::uint64_t bytes = 0;
  std::error_code changed;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, changed);
  for (; entry != fs::end(entry); entry.increment(changed)) {
    struct stat status {};
    if (::lstat(entry->path().c_str(), &status) == 0) bytes += status.st_blocks * 512;
  }
  return bytes;
}

}  // namespace

DiskWatch::DiskWatch(const Job& job)
    : folder_(job.spec.keep_writes_in.value_or(job.scratch)),
      is_layer_(job.spec.keep_writes_in.has_value()),
      limit_(is_layer_ || job.spec.mode != Mode::sandbox ? unlimited : std::max(job.spec.limits.disk, Limits{}.disk)),
      free_at_start_(free_space(folder_)) {}

std::optional<Outcome> DiskWatch::look() {
  const std::uint64_t left = free_space(folder_);
  // Nothing may take the last of the disk.
  if (left < std::min(256 * mebibyte, free_at_start_ / 10)) {
    return Outcome{.error = fmt::format("stopped {} in {}: no space left on its disk",
                                        is_layer_ ? "building a layer" : "a command that writes", folder_.native()),
                   .remedy = "Run `reprobox gc`, or set REPROBOX_HOME to a folder on a larger disk."};
  }
  // Counting is slow, and others write to the disk too.
  if (free_at_start_ - std::min(left, free_at_start_) <= limit_ || since_counted_.elapsed() < Seconds(1)) return {};
  const std::uint64_t used = space_used_by(folder_);
  since_counted_ = {};
  if (used <= limit_) return {};
  return Outcome{.error = fmt::format("stopped the script: it wrote more than the limit of {}", format_size(limit_)),
                 .remedy = "Raise `limits.disk`."};
}

}  // namespace reprobox::sandbox

// Store::collect_garbage
#include <sys/stat.h>

#include <algorithm>
#include <limits>

#include "images/store/damage.hpp"
#include "images/store/leases.hpp"
#include "images/store/ownership.hpp"
#include "images/store/store.hpp"
#include "sandbox/base/interrupt.hpp"

namespace reprobox::images {
namespace {

using Paths = std::vector<fs::path>;

Paths entries_of(const fs::path& folder) {
  std::error_code missing;
  const fs::directory_iterator entries(folder, missing);
  return {begin(entries), end(entries)};
}

Paths entries_where(const fs::path& folder, const std::function<bool(const fs::path&)>& is_wanted) {
  Paths entries = entries_of(folder);
  std::erase_if(entries, [&](const fs::path& entry) {
    interrupt::stop_if_asked();
    return !is_wanted(entry);
  });
  return entries;
}

// Returns the bytes freed. A file with several links counts when its last one goes.
std::uint64_t remove_counting(const fs::path& path) {
  constexpr std::uint64_t block = 512;
  interrupt::stop_if_asked();
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) return 0;
  std::uint64_t bytes = S_ISDIR(status.st_mode) || status.st_nlink == 1 ? status.st_blocks * block : 0;
  if (S_ISDIR(status.st_mode)) {
    ::chmod(path.c_str(), S_IRWXU);
    Paths entries = entries_of(path);
    // A mark goes last, so that what a stopped gc leaves is still known to be the store's.
    std::partition(entries.begin(), entries.end(),
                   [](const fs::path& entry) { return entry.filename() != client_cache_mark; });
    for (const fs::path& entry : entries) bytes += remove_counting(entry);
  }
  fs::remove(path);
  return bytes;
}

// Takes entries out of use in one step each, so that a kill never leaves half a layer under its name.
class Sweep {
 public:
  Sweep(std::time_t cutoff, Freed& freed) : cutoff_(cutoff), freed_(freed) {}

  // Returns how many of them no running command uses.
  std::size_t take(const Paths& entries) {
    std::size_t taken = 0;
    for (const fs::path& entry : entries) {
      interrupt::stop_if_asked();
      struct stat status {};
      if (::lstat(entry.c_str(), &status) != 0) continue;
      if (entry.extension() == gone_suffix) {
        doomed_.push_back(entry);
      } else if (status.st_ctim.tv_sec >= cutoff_) {
        ++freed_.in_use;
      } else if (rename_as_gone(entry, entries)) {
        ++taken;
      }
    }
    return taken;
  }

  void remove_taken() {
    for (const fs::path& entry : doomed_) freed_.bytes += remove_counting(entry);
  }

 private:
  // Renaming within a folder needs no free space, and no right to write to the entry.
  bool rename_as_gone(const fs::path& entry, const Paths& own) {
    const fs::path doomed = entry.native() + std::string(gone_suffix);
    if (fs::exists(fs::symlink_status(doomed))) {
      if (std::ranges::count(own, doomed) == 0) return false;
      freed_.bytes += remove_counting(doomed);
    }
    fs::rename(entry, doomed);
    doomed_.push_back(doomed);
    return true;
  }

  std::time_t cutoff_;
  Freed& freed_;
  Paths doomed_;
};

}  // namespace

Freed Store::collect_garbage(const std::function<std::set<std::string>()>& needed) {
  constexpr std::time_t never = std::numeric_limits<std::time_t>::max();
  const Fd only_collector = lock("gc");
  // A run that ends after the records are read is no longer announced, but its blobs were stamped after this.
  const std::time_t before_reading = std::time(nullptr);
  const std::time_t running_before = leases_->oldest_other_start().value_or(never);
  const fs::file_time_type records_before = fs::last_write_time(records_folder());
  const std::set<std::string> kept = needed();

  // Other commands wait while the store is frozen, so whose each entry is gets settled first.
  const Paths blobs = entries_where(
      data_ / "blobs", [&](const fs::path& blob) { return !kept.contains(blob.filename()) && is_own_blob(blob); });
  // A layer's proof is the outline that was noted when it was made.
  const Paths layers = entries_where(cache_ / "layers", [&](const fs::path& layer) {
    if (!is_key(layer.stem().native()) || !fs::is_directory(fs::symlink_status(layer))) return false;
    return layer.extension() == gone_suffix || is_own_answer(answer_path(outline_question(layer)));
  });
  Paths answers = entries_where(cache_ / "answers", is_own_answer);
  const Paths clients = entries_where(cache_ / "clients", is_own_client_cache);
  const Paths scratch = entries_where(cache_ / "scratch", is_own_scratch);
  const Paths drafts = data_ == cache_ ? Paths{} : entries_where(data_ / "scratch", is_own_scratch);

  Fd frozen = leases_->freeze();
  const bool recorded_meanwhile = fs::last_write_time(records_folder()) != records_before;
  Freed freed;
  Sweep sweep(std::min({running_before, leases_->oldest_other_start().value_or(never),
                        recorded_meanwhile ? before_reading - 1 : never}),
              freed);
  freed.blobs = sweep.take(blobs);
  freed.layers = sweep.take(layers);
  std::set<fs::path> outlines;
  for (const fs::path& layer : entries_of(cache_ / "layers")) outlines.insert(answer_path(outline_question(layer)));
  std::erase_if(answers, [&](const fs::path& answer) { return outlines.contains(answer); });
  for (const Paths& entries : {answers, clients, scratch, drafts}) sweep.take(entries);
  frozen.reset();
  sweep.remove_taken();
  return freed;
}

}  // namespace reprobox::images

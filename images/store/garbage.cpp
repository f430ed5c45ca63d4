// Store::collect_garbage
#include <sys/stat.h>

#include <limits>

#include "images/store/damage.hpp"
#include "images/store/leases.hpp"
#include "images/store/store.hpp"

namespace reprobox::images {
namespace {

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code missing;
  const fs::directory_iterator entries(folder, missing);
  return {begin(entries), end(entries)};
}

// Returns the bytes freed. A file with several links counts when its last one goes.
std::uint64_t remove_counting(const fs::path& path) {
  constexpr std::uint64_t block = 512;
  struct stat status {};
  if (::lstat(path.c_str(), &status) != 0) return 0;
  std::uint64_t bytes = S_ISDIR(status.st_mode) || status.st_nlink == 1 ? status.st_blocks * block : 0;
  if (S_ISDIR(status.st_mode)) {
    ::chmod(path.c_str(), S_IRWXU);
    for (const fs::path& entry : entries_of(path)) bytes += remove_counting(entry);
  }
  fs::remove(path);
  return bytes;
}

// Takes entries out of use in one step each, so that a kill never leaves half a layer under its name.
class Sweep {
 public:
  Sweep(std::time_t cutoff, Freed& freed) : cutoff_(cutoff), freed_(freed) {}

  std::size_t take_from(const fs::path& folder, const std::set<std::string>& kept = {}) {
    std::size_t taken = 0;
    for (const fs::path& entry : entries_of(folder)) {
      struct stat status {};
      if (kept.contains(entry.filename()) || ::lstat(entry.c_str(), &status) != 0) continue;
      if (status.st_ctim.tv_sec >= cutoff_) {
        ++freed_.in_use;
        continue;
      }
      // Renaming within a folder needs no free space, and no right to write to the entry.
      const fs::path doomed = entry.extension() == ".gone" ? entry : fs::path(entry.native() + ".gone");
      if (doomed != entry) freed_.bytes += remove_counting(doomed);
      fs::rename(entry, doomed);
      doomed_.push_back(doomed);
      ++taken;
    }
    return taken;
  }

  void remove_taken() {
    for (const fs::path& entry : doomed_) freed_.bytes += remove_counting(entry);
  }

 private:
  std::time_t cutoff_;
  Freed& freed_;
  std::vector<fs::path> doomed_;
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

  Fd frozen = leases_->freeze();
  const bool recorded_meanwhile = fs::last_write_time(records_folder()) != records_before;
  Freed freed;
  Sweep sweep(std::min({running_before, leases_->oldest_other_start().value_or(never),
                        recorded_meanwhile ? before_reading - 1 : never}),
              freed);
  freed.blobs = sweep.take_from(data_ / "blobs", kept);
  freed.layers = sweep.take_from(cache_ / "layers");
  std::set<std::string> outlines;
  for (const fs::path& layer : entries_of(cache_ / "layers"))
    outlines.insert(answer_path(outline_question(layer)).filename());
  sweep.take_from(cache_ / "answers", outlines);
  for (const char* folder : {"clients", "scratch"}) sweep.take_from(cache_ / folder);
  if (data_ != cache_) sweep.take_from(data_ / "scratch");
  frozen.reset();
  sweep.remove_taken();
  return freed;
}

}  // namespace reprobox::images

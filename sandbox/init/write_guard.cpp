#include "sandbox/init/write_guard.hpp"

#include <unistd.h>

#include <algorithm>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/landlock.hpp"

namespace reprobox::sandbox {

void WriteGuard::submit() const {
  refuse_writes_outside(writable_);
  listener_.hand_over(hold_calls(guarded_calls(), OtherConventions::held));
}

void WriteGuard::start() {
  listener_.start([this](const std::vector<FileChange>& changes) {
    return std::all_of(changes.begin(), changes.end(), [this](const FileChange& change) { return allows(change); });
  });
}

void WriteGuard::finish(std::vector<Missing>& missing) {
  listener_.stop();
  for (const fs::path& file : shared_memory_) ::unlink(file.c_str());
  if (first_refused_folder_.empty()) return;
  missing.emplace_back(
      fmt::format("The command was refused a write in {}: without namespaces it may write only in its "
                  "own folder and $TMPDIR.",
                  printable_line(first_refused_folder_.native())));
}

// Only what the user could have written is news. Python does as well without its cache.
void WriteGuard::note_refusal(const fs::path& path) {
  const auto holds_it = [&](const char* folder) { return is_beneath(path, folder); };
  if (!first_refused_folder_.empty() || contains(path.native(), "/__pycache__")) return;
  if (!holds_it("/dev/shm") && (holds_it("/dev") || holds_it("/proc") || holds_it("/sys"))) return;
  if (::access(path.parent_path().c_str(), W_OK) == 0) first_refused_folder_ = path.parent_path();
}

// What it allows outside the command's folders and /dev/shm, Landlock refuses.
bool WriteGuard::allows(const FileChange& change) {
  const bool unseen = change.kind == FileChange::Kind::unseen;
  if (!change.path) return !unseen;
  const fs::path& path = *change.path;
  const auto holds_it = [&](const std::string& folder) { return is_beneath(path, folder); };
  if (path.empty() || shared_memory_.contains(path) || std::any_of(writable_.begin(), writable_.end(), holds_it)) {
    return true;
  }
  std::error_code absent;
  const bool exists = fs::exists(fs::symlink_status(path, absent));
  const bool fails_anyway =
      exists ? change.kind == FileChange::Kind::fresh_name : unseen || change.kind == FileChange::Kind::old_name;
  if (fails_anyway) return true;
  const bool in_shared_memory = is_beneath(path, "/dev/shm");
  if (in_shared_memory && !exists) {
    shared_memory_.insert(path);
    return true;
  }
  note_refusal(path);
  return !unseen && !in_shared_memory;
}

}  // namespace reprobox::sandbox

#include "sandbox/confine/upper_folders.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <vector>

#include "sandbox/confine/copies.hpp"
#include "sandbox/confine/entries.hpp"

namespace reprobox::sandbox {
namespace {

constexpr TreeSize most_shared_files{50'000, 256 * mebibyte};

bool is_others_and_writable(const fs::path& path, struct stat& status) {
  return ::lstat(path.c_str(), &status) == 0 && (status.st_uid != ::geteuid() || status.st_gid != ::getegid()) &&
         (S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)) && ::access(path.c_str(), R_OK | W_OK) == 0;
}

}  // namespace

UpperFolders::UpperFolders(const Spec& spec, bool all_ids) {
  if (all_ids) return;
  for (const char* usual : {"/var/tmp", "/var/lock"}) add(usual);
  add(spec.folder);
  for (const Placement& placement : spec.placements) add(fs::path(placement.target).parent_path());
  for (const Mount& mount : spec.mounts) add(fs::path(mount.target).parent_path());
  for (const Strings* texts : {&spec.variables, &spec.command}) {
    for (const std::string& word : split(join(*texts, " "), " \t\n:;,=<>\"'")) {
      if (word.starts_with('/')) add(word);
    }
  }
  // A checkout that a group shares. A sticky folder, such as /tmp, is everybody's and not a checkout.
  std::error_code absent;
  const fs::path folder = fs::canonical(spec.folder, absent);
  struct stat status {};
  if (is_others_and_writable(folder, status) && (status.st_mode & S_ISVTX) == 0) add_shared_files(folder);
}

// Adds the deepest folder of `path` that exists.
void UpperFolders::add(const fs::path& path) {
  std::error_code unreadable;
  fs::path folder = fs::weakly_canonical(path, unreadable);
  if (!folder.has_filename()) folder = folder.parent_path();
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::is_directory(fs::symlink_status(folder, unreadable))) copied_.insert(folder);
  }
}

void UpperFolders::add_shared_files(const fs::path& folder) {
  TreeSize left = most_shared_files;
  std::error_code unreadable;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, unreadable);
  for (; entry != fs::end(entry) && left.entries > 0; entry.increment(unreadable), --left.entries) {
    struct stat status {};
    if (!is_others_and_writable(entry->path(), status)) continue;
    const std::uint64_t bytes = S_ISREG(status.st_mode) ? status.st_size : 0;
    if (bytes > left.bytes) continue;
    left.bytes -= bytes;
    for (fs::path path = entry->path(); copied_.insert(path).second;) path = path.parent_path();
  }
}

void UpperFolders::make(const fs::path& folder, const fs::path& upper) const {
  std::vector<std::pair<fs::path, fs::path>> folders{{folder, upper}};
  make_folder(upper);
  for (auto path = copied_.upper_bound(folder); path != copied_.end() && is_beneath(*path, folder); ++path) {
    const fs::path copy = upper / path->lexically_relative(folder);
    if (fs::is_regular_file(*path)) copy_regular_file(*path, copy);
    if (!fs::is_directory(*path)) continue;
    make_folder(copy);
    folders.emplace_back(*path, copy);
  }
  // Last, since filling a folder changes its time.
  for (const auto& [original, copy] : folders) copy_attributes(original, copy);
}

}  // namespace reprobox::sandbox

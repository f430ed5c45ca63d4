#include "images/store/ownership.hpp"

#include <fcntl.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "sandbox/base/fd.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {
namespace {

bool is_private(const fs::path& entry, mode_t type) {
  struct stat status {};
  return ::lstat(entry.c_str(), &status) == 0 && (status.st_mode & S_IFMT) == type && (status.st_mode & 0077) == 0;
}

std::string name_before_gc(const fs::path& entry) {
  return entry.extension() == gone_suffix ? entry.stem() : entry.filename();
}

}  // namespace

void seal_blob(const fs::path& blob) {
  const std::array<timespec, 2> times{{{.tv_nsec = UTIME_NOW}, {.tv_sec = blob_time}}};
  ::utimensat(AT_FDCWD, blob.c_str(), times.data(), 0);  // without the seal, has_blob is only slower
}

bool is_key(std::string_view name) {
  return name.size() == key_length && name.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_own_blob(const fs::path& entry) {
  struct stat status {};
  if (!is_sha256(name_before_gc(entry)) || ::lstat(entry.c_str(), &status) != 0) return false;
  // Other programs name files by their hash too, so the name alone would not do.
  return S_ISREG(status.st_mode) && status.st_mtim.tv_sec == blob_time;
}

bool may_be_own_blob(const fs::path& entry) {
  std::error_code missing;
  const fs::file_status status = fs::symlink_status(entry, missing);
  return is_own_blob(entry) || (fs::is_regular_file(status) && status.permissions() == fs::perms(blob_mode));
}

bool is_own_answer(const fs::path& entry) {
  const std::string name = name_before_gc(entry);
  if ((!is_key(name) && !name.starts_with(".draft-")) || !is_private(entry, S_IFREG)) return false;
  // It starts with a line that holds the hash of the rest.
  const Fd file(::open(entry.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
  std::string start(65, '\0');
  return file && ::read(file.get(), start.data(), start.size()) > 0 && start.back() == '\n' &&
         is_sha256(start.substr(0, 64));
}

bool is_scratch_name(const std::string& name) {
  static const RE2 from_mkdtemp("reprobox-[A-Za-z0-9]{6}");
  static const RE2 from_a_person("reprobox-([A-Za-z][a-z]*[0-9]*|[0-9]+)");  // reprobox-backup, reprobox-240101
  return RE2::FullMatch(name, from_mkdtemp) && !RE2::FullMatch(name, from_a_person);
}

bool is_own_scratch(const fs::path& entry) {
  return is_scratch_name(name_before_gc(entry)) && is_private(entry, S_IFDIR);
}

bool is_own_client_cache(const fs::path& entry) {
  std::error_code unreadable;
  if (!fs::is_directory(fs::symlink_status(entry, unreadable))) return false;
  if (fs::exists(entry / client_cache_mark, unreadable)) return true;
  // One that was just made has no mark, nor has one of the first release. There the names in it tell.
  static const std::map<std::string, std::string> names_by_client{
      {"apt", "[a-z]+-[a-z0-9]+-[0-9a-f]{12}"},
      {"micromamba", R"(cache|urls|urls\.txt|(micromamba|mamba)\.lock)"},
      {"pip", R"([0-9a-f]{64}|tmp[a-z0-9_]{8})"}};
  const auto names = names_by_client.find(name_before_gc(entry));
  if (names == names_by_client.end() || !is_private(entry, S_IFDIR)) return false;
  const RE2 pattern(names->second);
  const fs::directory_iterator children(entry, unreadable);
  return !unreadable && std::all_of(begin(children), end(children), [&](const fs::path& child) {
    return child.filename() == client_cache_mark || RE2::FullMatch(child.filename().native(), pattern);
  });
}

void mark_client_cache(const fs::path& folder) { open_file(folder / client_cache_mark, O_RDONLY | O_CREAT); }

}  // namespace reprobox::images

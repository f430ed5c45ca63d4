#include "runner/intake/capture/host_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <deque>

namespace reprobox::capture {

bool is_regular(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent);
}

bool is_folder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent);
}

fs::path real_path(const fs::path& path) {
  std::error_code absent;
  return fs::canonical(path, absent);
}

bool is_link(const fs::path& path) {
  std::error_code absent;
  return fs::is_symlink(path, absent);
}

std::vector<fs::path> entries_in(const fs::path& folder) {
  std::error_code absent;
  std::vector<fs::path> entries(fs::directory_iterator(folder, absent), {});
  std::ranges::sort(entries);
  return entries;
}

std::string small_file(const fs::path& path, std::size_t limit) {
  std::error_code absent;
  return fs::file_size(path, absent) <= limit && ::access(path.c_str(), R_OK) == 0 ? read_file(path) : "";
}

bool is_text(std::string_view content) { return content.find('\0') == std::string::npos; }

bool is_within(std::string_view path, std::string_view folder) {
  return !folder.empty() && path.starts_with(folder) &&
         (folder == "/" || path.size() == folder.size() || path[folder.size()] == '/');
}

bool is_within_any(std::string_view path, std::initializer_list<std::string_view> folders) {
  return std::ranges::any_of(folders, [&](std::string_view folder) { return is_within(path, folder); });
}

Strings links_and_file(const fs::path& path) {
  constexpr std::size_t most_links = 40;  // as in the kernel
  Strings passed;
  std::deque<fs::path> ahead(path.begin(), path.end());
  fs::path reached;
  while (!ahead.empty() && passed.size() <= most_links) {
    const fs::path name = std::move(ahead.front());
    ahead.pop_front();
    if (name.empty() || name == ".") continue;
    reached = name == ".." ? reached.parent_path() : reached / name;
    // What /proc's links mean depends on who asks.
    if (is_within(reached.native(), "/proc")) return passed;
    if (!is_link(reached)) continue;
    passed.push_back(reached);
    const fs::path target = fs::read_symlink(reached);
    ahead.insert(ahead.begin(), target.begin(), target.end());
    reached = reached.parent_path();
  }
  std::error_code absent;
  if (ahead.empty() && fs::exists(reached, absent)) passed.push_back(reached);
  return passed;
}

}  // namespace reprobox::capture

// Questions about this machine's files. One that is gone or may not be read gives an empty answer.
#pragma once

#include <string>
#include <vector>

#include "sandbox/base/files.hpp"
#include "sandbox/base/text.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox::capture {

// These follow links.
bool is_regular(const fs::path& path);
bool is_folder(const fs::path& path);
fs::path real_path(const fs::path& path);

bool is_link(const fs::path& path);

// Sorted.
std::vector<fs::path> entries_in(const fs::path& folder);

// Empty for a larger one.
std::string small_file(const fs::path& path, std::size_t limit = mebibyte);

bool is_text(std::string_view content);

// Like is_beneath, and much quicker, for paths that are already normal.
bool is_within(std::string_view path, std::string_view folder);
bool is_within_any(std::string_view path, std::initializer_list<std::string_view> folders);

// Every link that opening `path` passes, each by a path free of links, and then the file that it ends at, if any.
Strings links_and_file(const fs::path& path);

}  // namespace reprobox::capture

// Single files, folders and links, each made with one system call. The name must be free and its folder must exist.
#pragma once

#include <sys/types.h>

#include <string_view>

#include "sandbox/base/files.hpp"

namespace reprobox::sandbox {

void make_folder(const fs::path& path, mode_t mode = 0755);
void make_file(const fs::path& path, std::string_view content = {}, mode_t mode = 0644);
void make_link(const fs::path& path, const fs::path& points_to);

// Writes a file of /proc or the like, which takes its value in one write.
void write_setting(const fs::path& path, std::string_view value);

}  // namespace reprobox::sandbox

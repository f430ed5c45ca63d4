// Whole files and folders.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

namespace reprobox {

namespace fs = std::filesystem;

// A file larger than `limit` is an input fault, found without reading it all.
std::string read_file(const fs::path& path, std::size_t limit = std::numeric_limits<std::size_t>::max());

// Reads a file that a person named and saved. The result is plain_text(); a missing file is an input fault.
std::string read_text_file(const fs::path& path, std::size_t limit);

enum class Durability {
  lasting,  // survives a power cut, which costs two waits for the disk
  cache,    // a power cut may leave it missing, empty or cut short
};

// Readers see the old content or the new, never a part, and a killed writer leaves no draft. Makes the folders above.
void write_file(const fs::path& path, std::string_view content, mode_t mode = 0644,
                Durability durability = Durability::lasting);

// Also removes folders that their owner may not enter, which packages and overlayfs leave. Follows no links.
void remove_tree(const fs::path& path);

// Whether `path` is `folder` or lies under it, going by the names alone.
bool is_beneath(const fs::path& path, const fs::path& folder);

// Debian has moved /lib, /bin and /sbin into /usr, and programs and packages use both names.
std::string without_usr(const std::string& path);

class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  TemporaryFolder(TemporaryFolder&& other) noexcept;
  TemporaryFolder& operator=(TemporaryFolder&&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace reprobox

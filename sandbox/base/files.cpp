#include "sandbox/base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "sandbox/base/error.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/base/new_file.hpp"
#include "sandbox/base/text.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox {

std::string read_file(const fs::path& path, std::size_t limit) {
  const Fd file = open_file(path, O_RDONLY);
  std::string content;
  std::array<char, 65536> buffer;
  while (const std::size_t count = read_some(file.get(), buffer.data(), buffer.size())) {
    content.append(buffer.data(), count);
    if (content.size() > limit) {
      throw Error(Fault::input, fmt::format("{} is larger than the limit of {}", path.native(), format_size(limit)),
                  "Check that this is the file you meant.");
    }
  }
  return content;
}

std::string read_text_file(const fs::path& path, std::size_t limit) {
  if (::access(path.c_str(), R_OK) != 0) {
    throw Error(Fault::input, fmt::format("cannot read {}: {}", path.native(), std::generic_category().message(errno)));
  }
  if (fs::is_directory(path)) throw Error(Fault::input, fmt::format("{} is a folder, not a file", path.native()));
  return plain_text(read_file(path, limit));
}

void write_file(const fs::path& path, std::string_view content, mode_t mode, Durability durability) {
  if (durability == Durability::lasting) {
    create_lasting_folders(path.parent_path());
  } else if (path.has_parent_path()) {
    fs::create_directories(path.parent_path());
  }
  NewFile file(path.parent_path());
  try {
    write_all(file.descriptor(), content);
  } catch (const Error& error) {
    throw Error(error.fault(), fmt::format("{}: {}", path.native(), error.what()), error.remedy(),
                error.error_number());
  }
  file.publish(path, mode, durability);
}

void remove_tree(const fs::path& path) {
  if (fs::is_directory(fs::symlink_status(path))) {
    fs::permissions(path, fs::perms::owner_all, fs::perm_options::add);
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) remove_tree(entry.path());
  }
  fs::remove(path);
}

bool is_beneath(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

std::string without_usr(const std::string& path) {
  const bool merged = path.starts_with("/usr/lib") || path.starts_with("/usr/bin/") || path.starts_with("/usr/sbin/");
  return merged ? path.substr(4) : path;
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  fs::create_directories(parent);
  std::string name = (parent / "reprobox-XXXXXX").native();
  if (::mkdtemp(name.data()) == nullptr) throw_errno(fmt::format("make a folder in {}", parent.native()));
  path_ = name;
}

TemporaryFolder::TemporaryFolder(TemporaryFolder&& other) noexcept : path_(std::exchange(other.path_, {})) {}

TemporaryFolder::~TemporaryFolder() {
  try {
    if (!path_.empty()) remove_tree(path_);
  } catch (const fs::filesystem_error&) {
    // A leftover folder must not hide the error that is unwinding the stack.
  }
}

}  // namespace reprobox

#include "sandbox/confine/entries.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sandbox/base/error.hpp"
#include "sandbox/base/fd.hpp"

namespace reprobox::sandbox {

void make_folder(const fs::path& path, mode_t mode) {
  check(::mkdir(path.c_str(), mode), "make the folder {}", path.native());
}

void make_file(const fs::path& path, std::string_view content, mode_t mode) {
  write_all(open_file(path, O_WRONLY | O_CREAT | O_EXCL, mode).get(), content);
}

void make_link(const fs::path& path, const fs::path& points_to) {
  check(::symlink(points_to.c_str(), path.c_str()), "make the link {}", path.native());
}

void write_setting(const fs::path& path, std::string_view value) {
  const Fd file = open_file(path, O_WRONLY);
  check(::write(file.get(), value.data(), value.size()), "write {}", path.native());
}

}  // namespace reprobox::sandbox

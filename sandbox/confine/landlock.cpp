#include "sandbox/confine/landlock.hpp"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

#include "sandbox/base/error.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::sandbox {
namespace {

// Older headers lack the rights of versions 2 and 3.
constexpr std::uint64_t refer_right = 1U << 13;
constexpr std::uint64_t truncate_right = 1U << 14;
constexpr std::uint64_t content_rights = LANDLOCK_ACCESS_FS_WRITE_FILE | truncate_right;
constexpr std::uint64_t file_name_rights = LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_REMOVE_FILE;
constexpr std::uint64_t write_rights = content_rights | file_name_rights | refer_right | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                                       LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_DIR |
                                       LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO |
                                       LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SYM;

}  // namespace

int landlock_version() {
  return static_cast<int>(
      std::max(::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION), 0L));
}

void refuse_writes_outside(const Strings& writable) {
  const int version = landlock_version();
  const std::uint64_t handled = write_rights & ~(version < 2 ? refer_right : 0) & ~(version < 3 ? truncate_right : 0);
  const landlock_ruleset_attr attributes{.handled_access_fs = handled};
  const Fd rules(static_cast<int>(
      check(::syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0), "use Landlock")));
  const auto allow = [&](const fs::path& path, std::uint64_t rights) {
    if (!fs::exists(path)) return;
    const Fd place = open_file(path, O_PATH);
    const landlock_path_beneath_attr rule{rights & handled & (fs::is_directory(path) ? rights : content_rights),
                                          place.get()};
    check(::syscall(SYS_landlock_add_rule, rules.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0), "allow writes to {}",
          path.native());
  };
  for (const std::string& path : writable) allow(path, write_rights);
  for (const char* path : {"/dev", "/proc", "/sys"}) allow(path, content_rights);
  allow("/dev/shm", file_name_rights);
  check(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges");
  check(::syscall(SYS_landlock_restrict_self, rules.get(), 0), "use Landlock");
}

}  // namespace reprobox::sandbox

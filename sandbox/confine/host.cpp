#include "sandbox/confine/host.hpp"

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/utsname.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "sandbox/base/error.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/base/text.hpp"
#include "sandbox/base/units.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

bool setting_is(const fs::path& file, std::string_view value) {
  return ::access(file.c_str(), R_OK) == 0 && trim(read_file(file)) == value;
}

bool kernel_at_least(unsigned major, unsigned minor) {
  utsname names{};
  check(::uname(&names), "ask for the kernel's version");
  const Strings parts = split(names.release, ".-+");
  return parts.size() >= 2 && std::pair(parse_number(parts[0]).value_or(0), parse_number(parts[1]).value_or(0)) >=
                                  std::pair<std::uint64_t, std::uint64_t>(major, minor);
}

bool is_real_root() {
  struct stat status {};
  return ::stat("/proc/version", &status) < 0 || status.st_uid == ::geteuid();
}

// Only such a process may set a trusted attribute. A file from memfd_create needs no mount.
bool is_privileged() {
  const Fd file(::memfd_create("probe", MFD_CLOEXEC));
  return ::fsetxattr(file.get(), "trusted.reprobox", "y", 1, 0) == 0;
}

// Before Linux 6.14 root would set the host's. It is too coarse for a small limit.
bool pid_max_can_limit(std::uint64_t processes) { return kernel_at_least(6, 14) && processes >= Limits{}.processes; }

std::string unfit_file_system(const fs::path& path) {
  static constexpr std::pair<std::uint32_t, const char*> unfit[] = {{NFS_SUPER_MAGIC, "NFS"},
                                                                    {0x0bd00bd0, "Lustre"},
                                                                    {0x47504653, "GPFS"},
                                                                    {0x19830326, "BeeGFS"},
                                                                    {CEPH_SUPER_MAGIC, "Ceph"},
                                                                    {0xff534d42, "CIFS"},
                                                                    {0xfe534d42, "SMB"},
                                                                    {V9FS_MAGIC, "9p"},
                                                                    {0x65735546, "FUSE"},
                                                                    {MSDOS_SUPER_MAGIC, "FAT"},
                                                                    {ECRYPTFS_SUPER_MAGIC, "eCryptfs"},
                                                                    {OVERLAYFS_SUPER_MAGIC, "overlayfs"}};
  struct statfs status {};
  if (::statfs(path.c_str(), &status) < 0) return {};
  for (const auto& [magic, name] : unfit) {
    if (static_cast<std::uint32_t>(status.f_type) == magic) return name;
  }
  return {};
}

}  // namespace reprobox::sandbox

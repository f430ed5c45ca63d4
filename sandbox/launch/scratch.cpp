#include "sandbox/launch/scratch.hpp"

#include <sys/mman.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "sandbox/base/error.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/confine/host.hpp"

namespace reprobox::sandbox {
namespace {

// Such a file is on a tmpfs, and needs no mount.
bool memory_holds_user_attributes() {
  const Fd file(::memfd_create("probe", MFD_CLOEXEC));
  return ::fsetxattr(file.get(), "user.reprobox", "y", 1, 0) == 0;
}

bool can_hold_an_overlay(const fs::path& folder) {
  return unfit_file_system(folder).empty() && ::setxattr(folder.c_str(), "user.reprobox", "y", 1, 0) == 0;
}

}  // namespace

fs::path shared_scratch() { return ::access("/var/tmp", W_OK | X_OK) == 0 ? "/var/tmp" : "/tmp"; }

std::optional<TemporaryFolder> disk_for_writes(const Spec& spec, const std::function<TemporaryFolder()>& make_scratch,
                                               std::vector<Missing>& missing) {
  const bool sandbox = spec.mode == Mode::sandbox;
  if (spec.mode == Mode::in_place || spec.in_guest || (sandbox && spec.keep_writes_in)) return std::nullopt;
  const bool marks_fit = memory_holds_user_attributes() || (!sandbox && is_privileged());
  const bool limits_memory = sandbox && spec.limits.memory != unlimited;
  // Only tmpfs can be made to run full at a chosen size.
  const bool limits_disk = sandbox && spec.limits.disk < Limits{}.disk;

  if (!marks_fit || ((limits_memory || (sandbox && spec.writes_to_disk)) && !limits_disk)) {
    for (const bool own : {true, false}) {
      if (own && !make_scratch) continue;
      TemporaryFolder folder = own ? make_scratch() : TemporaryFolder(shared_scratch());
      if (!can_hold_an_overlay(folder.path())) continue;
      if (limits_disk) {
        missing.emplace_back("The limit on disk is not kept: that needs Linux 6.6 or newer.", Setting::disk);
      }
      return folder;
    }
  }
  if (limits_memory) missing.emplace_back("Files that the script writes are in memory, and count against its limit.");
  if (!marks_fit) {
    missing.emplace_back(
        "Removing a folder can fail with \"Input/output error\": before Linux 6.6 that needs REPROBOX_HOME on a local "
        "ext4, XFS or Btrfs disk.");
  }
  return std::nullopt;
}

}  // namespace reprobox::sandbox

#include "images/store/leases.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "sandbox/base/error.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/new_file.hpp"

namespace reprobox::images {
namespace {

// Byte 0 is the gate that gc closes. A read lock on byte N announces a process that started N seconds after the epoch.
constexpr off_t gate = 0;

std::error_code make_private_folder(const fs::path& folder) {
  std::error_code error;
  if (fs::is_directory(folder, error)) return error;
  try {
    create_lasting_folders(folder.parent_path());
  } catch (const fs::filesystem_error& failure) {
    return failure.code();
  }
  if (::mkdir(folder.c_str(), S_IRWXU) != 0 && (errno != EEXIST || !fs::is_directory(folder, error)))
    return {errno, std::generic_category()};
  sync_folder(folder.parent_path());  // else a power cut could take it, with all that was synced inside
  return {};
}

}  // namespace

fs::path writable_folder(const fs::path& folder) {
  std::error_code error = make_private_folder(folder);
  if (!error && ::access(folder.c_str(), W_OK | X_OK) != 0) error.assign(errno, std::generic_category());
  if (error) {
    throw Error(Fault::machine, fmt::format("cannot write to the store at {}: {}", folder.native(), error.message()),
                "Set REPROBOX_HOME to a folder that you can write, on a local disk with free space.");
  }
  return folder;
}

bool try_lock_byte(const Fd& file, short type, off_t offset) {
  struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
  if (::fcntl(file.get(), F_OFD_SETLK, &range) == 0) return true;
  if (errno == EAGAIN || errno == EACCES) return false;
  throw Error(Fault::machine, fmt::format("cannot lock the store: {}", std::generic_category().message(errno)),
              "Set REPROBOX_HOME to a folder on a local disk.");
}

void lock_byte(const Fd& file, short type, off_t offset) {
  constexpr int pause_ms = 20;
  while (!try_lock_byte(file, type, offset)) {
    pollfd asked{.fd = interrupt::descriptor(), .events = POLLIN};
    ::poll(&asked, 1, pause_ms);
    interrupt::stop_if_asked();
  }
}

void Leases::announce_once() {
  if (file_) return;
  constexpr int flags = O_RDONLY | O_CREAT | O_CLOEXEC;
  file_.reset(::open(path_.c_str(), flags, 0600));
  if (!file_ && !make_private_folder(path_.parent_path())) file_.reset(::open(path_.c_str(), flags, 0600));
  if (!file_) return;
  lock_byte(file_, F_RDLCK, gate);
  lock_byte(file_, F_RDLCK, std::time(nullptr) - 1);  // files' times may lag the clock by a tick
  lock_byte(file_, F_UNLCK, gate);
}

void Leases::announce() {
  const std::scoped_lock guard(mutex_);
  announce_once();
}

bool Leases::claim(const fs::path& entry) {
  const std::scoped_lock guard(mutex_);
  announce_once();
  if (file_) lock_byte(file_, F_RDLCK, gate);
  // Setting the access time also sets the change time, which is the stamp.
  const std::array<timespec, 2> times{{{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}}};
  const bool exists = ::utimensat(AT_FDCWD, entry.c_str(), times.data(), 0) == 0 || ::access(entry.c_str(), F_OK) == 0;
  if (file_) lock_byte(file_, F_UNLCK, gate);
  return exists;
}

Fd Leases::freeze() {
  writable_folder(path_.parent_path());
  announce();
  Fd frozen = open_file(path_, O_RDWR);
  lock_byte(frozen, F_WRLCK, gate);
  return frozen;
}

std::optional<std::time_t> Leases::oldest_other_start() {
  const std::scoped_lock guard(mutex_);
  announce_once();
  std::optional<std::time_t> oldest;
  while (file_) {
    // The kernel names any one lock in the way, so narrow the range until there is none.
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 1, .l_len = oldest ? *oldest - 1 : 0};
    check(::fcntl(file_.get(), F_OFD_GETLK, &range), "look for other users of the store");
    if (range.l_type == F_UNLCK) break;
    oldest = range.l_start;
  }
  return oldest;
}

}  // namespace reprobox::images

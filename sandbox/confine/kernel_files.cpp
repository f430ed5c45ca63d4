#include "sandbox/confine/kernel_files.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cctype>
#include <cstring>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/entries.hpp"
#include "sandbox/confine/mounts.hpp"
#include "sandbox/confine/remedies.hpp"

namespace reprobox::sandbox {
namespace {

// A user namespace gets a /proc only with the access-time flags of the host's, which are not always the default.
unsigned long access_time_flags_of_proc() {
  struct statvfs status {};
  check(::statvfs("/proc", &status), "read the flags of /proc");
  const auto has = [&](unsigned long flag) { return (status.f_flag & flag) != 0; };
  const unsigned long for_files = has(ST_NOATIME) ? MS_NOATIME : has(ST_RELATIME) ? MS_RELATIME : MS_STRICTATIME;
  return has(ST_NODIRATIME) ? for_files | MS_NODIRATIME : for_files;
}

}  // namespace

bool make_proc(const Blank& blank) {
  make_folder("proc");
  const unsigned long flags = MS_NOSUID | MS_NODEV | MS_NOEXEC | access_time_flags_of_proc();
  if (::mount("proc", "proc", "proc", flags, nullptr) == 0) return true;
  if (!blank.allow_weak) {
    throw Error(Fault::machine, fmt::format("cannot mount a fresh /proc: {}", std::strerror(errno)), proc_remedy());
  }
  bind_tree("/proc", "proc", 0);
  return false;
}

void seal_proc(bool fresh, bool real_root) {
  if (!fresh) return restrict_tree("proc", read_only);
  if (!real_root) {
    bind_tree("proc/sys", "proc/sys", read_only);
    if (fs::exists("proc/keys")) bind_tree("dev/null", "proc/keys", 0);  // it names the user's keys
    return;
  }
  // Root owns every entry, and an owner needs no capability to write one, read its secrets or chmod it for the whole
  // host. A bind mount keeps the flags of its source.
  make_folder("sealed");
  bind_tree("proc", "sealed", read_only);
  for (const fs::directory_entry& entry : fs::directory_iterator("sealed")) {
    const std::string name = entry.path().filename();
    if (std::isdigit(static_cast<unsigned char>(name[0])) != 0 || entry.is_symlink()) continue;
    const bool secret = entry.is_regular_file() &&
                        (name == "keys" || (entry.status().permissions() & fs::perms::others_read) == fs::perms::none);
    bind_tree(secret ? "dev/null" : entry.path(), "proc/" + name, 0);
  }
}

void make_dev(const Blank& blank) {
  make_folder("dev");
  bind_tree("dev", "dev", 0);
  for (const std::string name : {"null", "zero", "full", "random", "urandom", "tty"}) {
    make_file("dev/" + name);
    // A device on a read-only mount can be written, but root cannot chmod the host's node through it.
    bind_tree("/dev/" + name, "dev/" + name, read_only | MOUNT_ATTR_NOSUID);
  }
  make_link("dev/fd", "/proc/self/fd");
  make_link("dev/stdin", "/proc/self/fd/0");
  make_link("dev/stdout", "/proc/self/fd/1");
  make_link("dev/stderr", "/proc/self/fd/2");
  make_link("dev/ptmx", "pts/ptmx");
  make_folder("dev/pts");
  check(::mount("devpts", "dev/pts", "devpts", MS_NOSUID | MS_NOEXEC, "ptmxmode=0666,mode=0620,max=256"),
        "mount /dev/pts");
  make_folder("dev/shm");
  mount_memory("dev/shm", blank.shm, 01777);
}

void make_sys() {
  for (const char* folder : {"sys", "sys/devices", "sys/devices/system", "sys/kernel"}) make_folder(folder);
  bind_tree("sys", "sys", 0);
  for (const std::string part : {"sys/devices/system/cpu", "sys/devices/system/node", "sys/kernel/mm"}) {
    if (::access(("/" + part).c_str(), X_OK) < 0) continue;
    make_folder(part);
    bind_tree("/" + part, part, 0);
  }
  restrict_tree("sys", read_only | inert);
}

}  // namespace reprobox::sandbox

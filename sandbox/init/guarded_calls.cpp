#include "sandbox/init/guarded_calls.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string_view>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/syscall_names.hpp"
#include "sandbox/trace/tracee.hpp"

namespace reprobox::sandbox {
namespace {

using ChangeKind = FileChange::Kind;

enum class Naming {
  descriptor,  // `argument` is one
  path,        // a link at its end is followed
  link,        // and here it is not
  path_at,     // `argument` is a folder's descriptor, and the path follows it
  link_at,
};

struct GuardedCall {
  const char* name;
  ChangeKind kind;
  Naming naming;
  int argument = 0;
  int flags = -1;  // the place of open's flags, or of AT_SYMLINK_NOFOLLOW
};

const std::vector<GuardedCall>& call_table() {
  static const std::vector<GuardedCall> table = [] {
    using enum Naming;
    std::vector<GuardedCall> calls{
        {"open", ChangeKind::content, path, 0, 1},           {"openat", ChangeKind::content, path_at, 0, 2},
        {"openat2", ChangeKind::content, path_at},           {"creat", ChangeKind::content, path},
        {"fchmodat2", ChangeKind::unseen, path_at, 0, 3},    {"fchownat", ChangeKind::unseen, path_at, 0, 4},
        {"utimensat", ChangeKind::unseen, path_at, 0, 3},    {"utimensat_time64", ChangeKind::unseen, path_at, 0, 3},
        {"setxattrat", ChangeKind::unseen, path_at, 0, 2},   {"removexattrat", ChangeKind::unseen, path_at, 0, 2},
        {"file_setattr", ChangeKind::unseen, path_at, 0, 4}, {"rename", ChangeKind::new_name, link, 1},
        {"renameat", ChangeKind::new_name, link_at, 2},      {"renameat2", ChangeKind::new_name, link_at, 2},
        {"link", ChangeKind::fresh_name, link, 1},           {"linkat", ChangeKind::fresh_name, link_at, 2},
    };
    const auto add = [&](ChangeKind kind, Naming naming, std::initializer_list<const char*> names) {
      for (const char* name : names) calls.push_back({name, kind, naming});
    };
    add(ChangeKind::unseen, path,
        {"chmod", "chown", "chown32", "utime", "utimes", "setxattr", "removexattr", "truncate", "truncate64"});
    add(ChangeKind::unseen, link, {"lchown", "lchown32", "lsetxattr", "lremovexattr"});
    add(ChangeKind::unseen, descriptor, {"fchmod", "fchown", "fchown32", "fsetxattr", "fremovexattr"});
    add(ChangeKind::unseen, path_at, {"fchmodat", "futimesat"});
    add(ChangeKind::old_name, link, {"unlink", "rename"});
    add(ChangeKind::old_name, link_at, {"unlinkat", "renameat", "renameat2"});
    add(ChangeKind::fresh_name, link, {"mknod", "mkdir"});
    add(ChangeKind::fresh_name, link_at, {"mknodat", "mkdirat"});
    return calls;
  }();
  return table;
}

constexpr unsigned writing_flags = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;

// A name by which this process reaches what the thread means.
std::optional<fs::path> name_given(const seccomp_notif& held, const GuardedCall& call) {
  const fs::path own = fmt::format("/proc/{}", held.pid);
  const bool at = call.naming == Naming::path_at || call.naming == Naming::link_at;
  const int folder =
      at || call.naming == Naming::descriptor ? static_cast<int>(held.data.args[call.argument]) : AT_FDCWD;
  fs::path start = own / (folder == AT_FDCWD ? "cwd" : fmt::format("fd/{}", folder));
  if (::access((own / "cwd").c_str(), F_OK) < 0) return std::nullopt;
  const std::uint64_t address = call.naming == Naming::descriptor ? 0 : held.data.args[call.argument + (at ? 1 : 0)];
  char first = 0;
  if (address != 0 && !read_memory(static_cast<pid_t>(held.pid), address, &first, 1)) return std::nullopt;
  if (first == 0) return start;
  const std::string text = read_path_argument(static_cast<pid_t>(held.pid), address);
  for (const std::string_view self : {"/proc/self/", "/proc/thread-self/"}) {
    if (text.starts_with(self)) return own / text.substr(self.size());
  }
  if (text.starts_with("/dev/fd/")) return own / "fd" / text.substr(8);
  return start / text;
}

// Empty for a pipe, a socket's descriptor or a file that has been removed.
fs::path real_place(const fs::path& name, bool follow) {
  if (!name.has_filename() && name.has_relative_path()) return real_place(name.parent_path(), true);
  const Fd file(::open(name.c_str(), O_PATH | O_CLOEXEC | (follow ? 0 : O_NOFOLLOW)));
  std::error_code absent;
  if (!file) {
    const fs::path folder = fs::canonical(name.parent_path(), absent);
    return absent ? fs::path() : folder / name.filename();
  }
  struct stat status {};
  const fs::path place = fs::read_symlink(fmt::format("/proc/self/fd/{}", file.get()), absent);
  return ::fstat(file.get(), &status) == 0 && status.st_nlink > 0 && place.is_absolute() ? place : fs::path();
}

std::optional<FileChange> change_by(const seccomp_notif& held, const GuardedCall& call) {
  FileChange change{call.kind, name_given(held, call)};
  bool follow = call.naming != Naming::link && call.naming != Naming::link_at;
  std::uint64_t flags = call.flags < 0 ? 0 : held.data.args[call.flags];
  if (call.kind == ChangeKind::content) {
    if (call.flags < 0) flags = O_WRONLY | O_CREAT;
    if (std::string_view(call.name) == "openat2") {
      read_memory(static_cast<pid_t>(held.pid), held.data.args[2], &flags, sizeof flags);
    }
    if ((flags & writing_flags) == 0 || (flags & O_TMPFILE) == O_TMPFILE) return std::nullopt;
    if ((flags & (O_ACCMODE | O_TRUNC)) == O_TRUNC) change.kind = ChangeKind::unseen;
    if ((flags & O_CREAT) != 0 && (flags & O_EXCL) != 0) change.kind = ChangeKind::fresh_name;
  } else if ((flags & AT_SYMLINK_NOFOLLOW) != 0) {
    follow = false;
  }
  if (!change.path) return change;
  // With an empty path the name is the descriptor's link in /proc, which stands for the file.
  follow |= change.path->parent_path() == fmt::format("/proc/{}/fd", held.pid);
  change.path = real_place(*change.path, follow);
  if (change.path == "/dev/null" && contains(call.name, "utime")) return std::nullopt;  // scripts touch it
  return change;
}

}  // namespace

std::vector<HeldCall> guarded_calls() {
  std::vector<HeldCall> calls;
  for (const GuardedCall& call : call_table()) {
    const bool by_flags = call.kind == ChangeKind::content && call.flags >= 0;
    calls.push_back({call.name, by_flags ? call.flags : 0, by_flags ? writing_flags : 0});
  }
  return calls;
}

std::vector<FileChange> changes_of(const seccomp_notif& held) {
  const std::string name = syscall_name(held.data.arch, held.data.nr);
  std::vector<FileChange> changes;
  for (const GuardedCall& call : call_table()) {
    if (name != call.name) continue;
    if (std::optional<FileChange> change = change_by(held, call)) changes.push_back(std::move(*change));
  }
  return changes;
}

}  // namespace reprobox::sandbox

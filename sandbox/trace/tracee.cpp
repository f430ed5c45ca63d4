#include "sandbox/trace/tracee.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>

#include "sandbox/base/error.hpp"
#include "sandbox/base/files.hpp"
#include "sandbox/base/text.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox::sandbox {
namespace {

Strings proc_lines(pid_t thread, std::string_view name) {
  if (!proc_is_ours()) return {};
  try {
    return split_lines(read_file(fmt::format("/proc/{}/{}", thread, name)));
  } catch (const Error&) {
    return {};
  }
}

bool is_elf_program(const std::string& path) {
  if (contains(fs::path(path).filename().native(), ".so")) return false;
  std::array<char, SELFMAG> magic{};
  const Fd file = open_regular_file(path);
  return ::read(file.get(), magic.data(), SELFMAG) == SELFMAG && std::memcmp(magic.data(), ELFMAG, SELFMAG) == 0;
}

// Some container filters allow ptrace and refuse process_vm_readv.
bool peek_memory(pid_t thread, std::uint64_t address, char* into, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const std::size_t skipped = (address + done) % sizeof(long);
    errno = 0;
    const long word = ::ptrace(PTRACE_PEEKDATA, thread, address + done - skipped, 0);
    if (errno != 0) return false;
    const std::size_t count = std::min(sizeof word - skipped, size - done);
    std::memcpy(into + done, reinterpret_cast<const char*>(&word) + skipped, count);
    done += count;
  }
  return true;
}

bool poke_memory(pid_t thread, std::uint64_t address, const char* from, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const std::size_t skipped = (address + done) % sizeof(long);
    const std::uint64_t aligned = address + done - skipped;
    long word = 0;
    if (!peek_memory(thread, aligned, reinterpret_cast<char*>(&word), sizeof word)) return false;
    const std::size_t count = std::min(sizeof word - skipped, size - done);
    std::memcpy(reinterpret_cast<char*>(&word) + skipped, from + done, count);
    if (::ptrace(PTRACE_POKEDATA, thread, aligned, word) < 0) return false;
    done += count;
  }
  return true;
}

}  // namespace

bool proc_is_ours() {
  static const bool ours = [] {
    std::error_code absent;
    return fs::read_symlink("/proc/self", absent) == std::to_string(::getpid());
  }();
  return ours;
}

std::string proc_link(pid_t thread, const std::string& name) {
  std::error_code gone;
  return proc_is_ours() ? fs::read_symlink(fmt::format("/proc/{}/{}", thread, name), gone).native() : "";
}

pid_t process_of(pid_t thread) {
  for (const std::string& line : proc_lines(thread, "status")) {
    if (line.starts_with("Tgid:")) return static_cast<pid_t>(parse_number(trim(line.substr(5))).value_or(thread));
  }
  return thread;
}

bool read_memory(pid_t thread, std::uint64_t address, void* into, std::size_t size) {
  const iovec local{into, size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  const ssize_t count = ::process_vm_readv(thread, &local, 1, &remote, 1, 0);
  if (count < 0 && errno != EFAULT) return peek_memory(thread, address, static_cast<char*>(into), size);
  return count == static_cast<ssize_t>(size);
}

bool write_memory(pid_t thread, std::uint64_t address, const void* from, std::size_t size) {
  const iovec local{const_cast<void*>(from), size};
  const iovec remote{reinterpret_cast<void*>(address), size};
  const ssize_t count = ::process_vm_writev(thread, &local, 1, &remote, 1, 0);
  if (count < 0 && errno != EFAULT) return poke_memory(thread, address, static_cast<const char*>(from), size);
  return count == static_cast<ssize_t>(size);
}

std::string read_path_argument(pid_t thread, std::uint64_t address) {
  std::string path;
  std::array<char, 256> piece;
  while (path.size() < PATH_MAX) {
    // An aligned piece never reaches into the next page, which may not be mapped.
    const std::size_t size = piece.size() - (address + path.size()) % piece.size();
    if (!read_memory(thread, address + path.size(), piece.data(), size)) return {};
    const std::size_t length = ::strnlen(piece.data(), size);
    path.append(piece.data(), length);
    if (length < size) return path;
  }
  return {};
}

std::vector<MappedFile> mapped_files(pid_t thread) {
  std::vector<MappedFile> files;
  for (const std::string& line : proc_lines(thread, "maps")) {
    const std::size_t slash = line.find('/');
    const Strings fields = split(std::string_view(line).substr(0, slash), " ");  // START-END MODE OFFSET DEVICE INODE
    if (slash == std::string::npos || fields.size() < 3) continue;
    const Strings range = split(fields[0], "-");
    MappedFile file{line.substr(slash), parse_number(range.front(), 16).value_or(0),
                    parse_number(range.back(), 16).value_or(0)};
    if (!files.empty() && files.back().path == file.path) {
      files.back().end = file.end;
    } else if (parse_number(fields[2], 16) == 0) {
      files.push_back(std::move(file));
    }
  }
  return files;
}

Program program_of(pid_t thread) {
  const std::string executable = proc_link(thread, "exe");
  if (contains(fs::path(executable).filename().native(), "qemu")) {
    for (const MappedFile& file : mapped_files(thread)) {
      if (file.path != executable && is_elf_program(file.path)) return {file.path, true};
    }
    return {executable, true};
  }
  return {executable, false};
}

Fd open_regular_file(const std::string& path) {
  std::error_code absent;
  if (!fs::is_regular_file(path, absent)) return {};
  return Fd(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

}  // namespace reprobox::sandbox

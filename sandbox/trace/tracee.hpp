// What can be read of a stopped thread. It may be killed at any moment, so a failure gives an empty answer.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

#include "sandbox/base/fd.hpp"

namespace reprobox::sandbox {

// False where /proc is absent or belongs to another PID namespace. Nothing is then read from it.
bool proc_is_ours();

// Where a link such as "cwd", "exe" or "fd/3" leads.
std::string proc_link(pid_t thread, const std::string& name);

pid_t process_of(pid_t thread);

bool read_memory(pid_t thread, std::uint64_t address, void* into, std::size_t size);
bool write_memory(pid_t thread, std::uint64_t address, const void* from, std::size_t size);
std::string read_path_argument(pid_t thread, std::uint64_t address);

struct MappedFile {
  std::string path;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
};

// Each file that is mapped from its first byte, with its later mappings joined to it, by rising address.
std::vector<MappedFile> mapped_files(pid_t thread);

struct Program {
  std::string path;
  bool emulated = false;  // `path` is QEMU's guest
};

Program program_of(pid_t thread);

// Never blocks on a pipe or opens a device that the command left under that name.
Fd open_regular_file(const std::string& path);

}  // namespace reprobox::sandbox

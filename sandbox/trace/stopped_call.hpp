// A system call at whose entry a thread has stopped, and the ways to change what becomes of it.
#pragma once

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <string>

namespace reprobox::sandbox {

struct StoppedCall {
  pid_t thread = 0;
  std::string name;
  std::size_t word = sizeof(long);  // 4 in a 32-bit program
  std::array<std::uint64_t, 6> arguments{};
  std::uint64_t stack_pointer = 0;

  // The kernel skips the call, and the thread gets `result`, which may be -errno.
  void answer(std::int64_t result) const;
  // Also works at the call's exit, for any argument but the first.
  void set_argument(std::size_t position, std::uint64_t value) const;
};

// The size of a pointer under the calling convention that an AUDIT_ARCH_ value names.
std::size_t word_size(std::uint32_t arch);

}  // namespace reprobox::sandbox

#include "sandbox/trace/stopped_call.hpp"

#include <elf.h>
#include <linux/audit.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include <cstddef>
#include <cstring>

// A request fails only when the thread was killed meanwhile, so no result is looked at.
namespace reprobox::sandbox {

std::size_t word_size(std::uint32_t arch) { return (arch & __AUDIT_ARCH_64BIT) != 0 ? 8 : 4; }

#if defined(__x86_64__)

void StoppedCall::answer(std::int64_t result) const {
  ::ptrace(PTRACE_POKEUSER, thread, offsetof(user_regs_struct, orig_rax), -1L);
  ::ptrace(PTRACE_POKEUSER, thread, offsetof(user_regs_struct, rax), result);
}

void StoppedCall::set_argument(std::size_t position, std::uint64_t value) const {
  using Registers = user_regs_struct;
  constexpr std::array wide{offsetof(Registers, rdi), offsetof(Registers, rsi), offsetof(Registers, rdx),
                            offsetof(Registers, r10), offsetof(Registers, r8),  offsetof(Registers, r9)};
  constexpr std::array narrow{offsetof(Registers, rbx), offsetof(Registers, rcx), offsetof(Registers, rdx),
                              offsetof(Registers, rsi), offsetof(Registers, rdi), offsetof(Registers, rbp)};
  ::ptrace(PTRACE_POKEUSER, thread, (word == 8 ? wide : narrow).at(position), value);
}

#else

void StoppedCall::answer(std::int64_t result) const {
  int none = -1;
  iovec number{&none, sizeof none};
  ::ptrace(PTRACE_SETREGSET, thread, NT_ARM_SYSTEM_CALL, &number);
  set_argument(0, static_cast<std::uint64_t>(result));
}

// The arguments are the first registers, which come in the thread's own width.
void StoppedCall::set_argument(std::size_t position, std::uint64_t value) const {
  std::array<char, sizeof(user_regs_struct)> bytes{};
  iovec registers{bytes.data(), bytes.size()};
  if (::ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &registers) < 0) return;
  std::memcpy(bytes.data() + position * word, &value, word);
  ::ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &registers);
}

#endif

}  // namespace reprobox::sandbox

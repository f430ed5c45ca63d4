#include "sandbox/confine/syscall_names.hpp"

#include <seccomp.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace reprobox::sandbox {
namespace {

constexpr int past_last_syscall = 1024;
constexpr int past_last_errno = 256;

}  // namespace

bool is_syscall_name(const std::string& name) {
  return name.find('\0') == std::string::npos && ::seccomp_syscall_resolve_name(name.c_str()) != __NR_SCMP_ERROR;
}

std::optional<int> errno_number(std::string_view name) {
  const std::string upper = to_upper(name);
  // The C library knows one name for each number.
  if (upper == "ENOTSUP") return ENOTSUP;
  if (upper == "EWOULDBLOCK") return EWOULDBLOCK;
  if (upper == "EDEADLOCK") return EDEADLOCK;
  for (int number = 1; number < past_last_errno; ++number) {
    const char* known = ::strerrorname_np(number);
    if (known != nullptr && (upper == known || upper == std::to_string(number))) return number;
  }
  return std::nullopt;
}

Strings syscall_names() {
  Strings names;
  for (int number = 0; number < past_last_syscall; ++number) {
    const std::unique_ptr<char, void (*)(void*)> name(::seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number),
                                                      std::free);
    if (name) names.emplace_back(name.get());
  }
  return names;
}

}  // namespace reprobox::sandbox

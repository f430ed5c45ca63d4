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

// Too new for libseccomp 2.5. They have the same number on every architecture.
constexpr std::pair<std::string_view, int> new_calls[] = {
    {"fchmodat2", 452}, {"setxattrat", 463}, {"removexattrat", 466}, {"file_setattr", 469}};

}  // namespace

bool is_syscall_name(const std::string& name) {
  return name.find('\0') == std::string::npos && ::seccomp_syscall_resolve_name(name.c_str()) != __NR_SCMP_ERROR;
}

std::optional<int> syscall_number(const std::string& name) {
  for (const auto& [known, number] : new_calls) {
    if (known == name) return number;
  }
  const int number = ::seccomp_syscall_resolve_name(name.c_str());
  return number < 0 ? std::nullopt : std::optional(number);
}

std::string syscall_name(std::uint32_t arch, int number) {
  for (const auto& [name, known] : new_calls) {
    if (known == number) return std::string(name);
  }
  const std::unique_ptr<char, void (*)(void*)> name(::seccomp_syscall_resolve_num_arch(arch, number), std::free);
  return name ? name.get() : "";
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
    std::string name = syscall_name(SCMP_ARCH_NATIVE, number);
    if (is_syscall_name(name)) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace reprobox::sandbox

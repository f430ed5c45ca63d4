// The names of system calls and errors.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sandbox/base/text.hpp"

namespace reprobox::sandbox {

// Whether any architecture has the call. Making one fail that this machine lacks does nothing.
bool is_syscall_name(const std::string& name);

// Its number on this machine, if it has the call.
std::optional<int> syscall_number(const std::string& name);

// `arch` is an AUDIT_ARCH_ value. Empty for a call that is unknown.
std::string syscall_name(std::uint32_t arch, int number);

// Reads "EPERM", "eperm" and "1".
std::optional<int> errno_number(std::string_view name);

// For suggestions.
Strings syscall_names();

}  // namespace reprobox::sandbox

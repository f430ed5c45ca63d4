// The names that Spec::failing_syscalls accepts.
#pragma once

#include <optional>
#include <string>

#include "sandbox/base/text.hpp"

namespace reprobox::sandbox {

// Whether any architecture has the call. Making one fail that this machine lacks does nothing.
bool is_syscall_name(const std::string& name);

// Reads "EPERM", "eperm" and "1".
std::optional<int> errno_number(std::string_view name);

// For suggestions.
Strings syscall_names();

}  // namespace reprobox::sandbox

// All of a side but its OS and packages, as a map from delta id to value.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "sandbox/base/json.hpp"

namespace reprobox {

// What is not in the map is at its default.
//   env:NAME               text, or null for unset
//   file:/absolute/path    {text, mode}, {sha256, mode} in the store, {link}, {folder, mode}, or null for absent
//   limit:NAME system:NAME as settings.hpp reads them
//   syscall:NAME           an errno's name
//   cpu setup              text
//   script                 text, or a list for a command
using Environment = std::map<std::string, Json>;

using Variables = std::map<std::string, std::string>;

// "env" and "PATH" for env:PATH. An id without a colon is all kind.
std::string kind_of(std::string_view id);
std::string name_of(std::string_view id);

// The entries of one kind, by name.
std::map<std::string, Json> entries_of(const Environment& environment, std::string_view kind);

// Text as it is, and any other value as JSON.
std::string value_text(const Json& value);

}  // namespace reprobox

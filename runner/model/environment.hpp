// All of a side but its OS and packages, as a map from delta id to value.
#pragma once

#include <map>
#include <string>

#include "runner/model/delta_id.hpp"
#include "sandbox/base/json.hpp"

namespace reprobox {

// What is not in the map is at its default.
//   env:NAME               text, or null for unset
//   file:/absolute/path    {text, mode}, {sha256, mode} in the store, {link}, {folder, mode}, or null for absent
//   git:/absolute/path     a SourceTree
//   limit:NAME system:NAME as their Setting reads them
//   machine:NAME           the same; a kernel from a .deb file is store:SHA256/NAME
//   sysctl:NAME            text
//   syscall:NAME           an errno's name
//   cpu setup              text
//   script                 text, or a list for a command
using Environment = std::map<DeltaId, Json>;
using Variables = std::map<std::string, std::string>;

// An object, by id.
REPROBOX_DECLARE_JSON(Environment);

inline DeltaId variable_id(std::string_view name) { return DeltaId(DeltaKind::env, name); }
inline DeltaId file_id(std::string_view path) { return DeltaId(DeltaKind::file, path); }

// The entries of one kind, by name.
std::map<std::string, Json> entries_of(const Environment& environment, DeltaKind kind);
// Makes `id` in `environment` what it is in `source`.
void take_entry(const DeltaId& id, const Environment& source, Environment& environment);
// Text as it is, and any other value as JSON.
std::string value_text(const Json& value);

}  // namespace reprobox

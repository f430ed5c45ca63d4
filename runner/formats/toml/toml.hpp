// TOML as JSON: pyproject.toml, lock files and the inline metadata of scripts.
#pragma once

#include "sandbox/base/json.hpp"

namespace reprobox {

// `text` is plain_text(). Dates and times become strings. Bad syntax is an input fault that starts with "name:line".
Json parse_toml(std::string_view text, const std::string& name);

// The `# /// script` block of a Python script (PEP 723), if it has one.
std::optional<Json> script_metadata(std::string_view text, const std::string& name);

}  // namespace reprobox

// The user's configuration file: a YAML map of names to text. For one value, see configured().
#pragma once

#include <map>
#include <optional>
#include <string>

#include "sandbox/base/files.hpp"

namespace reprobox::images {

// $REPROBOX_CONFIG, else reprobox/config.yaml in the XDG configuration folder if it exists.
std::optional<fs::path> configuration_file();

// An unknown or repeated name is an input fault.
std::map<std::string, std::string> read_configuration(const fs::path& file);

// A setting that is `true` or `false`.
bool configured_flag(std::string_view name, bool otherwise);

}  // namespace reprobox::images

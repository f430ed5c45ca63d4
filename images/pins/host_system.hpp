// This machine as a side's system. "host" is its files as they are. "host:/usr/bin/python3.11", which only a project's
// sides have, adds an empty virtual environment of that Python.
#pragma once

#include <string>
#include <string_view>

namespace reprobox::images {

// Where that environment appears. Nothing lies there on the machine itself.
constexpr std::string_view venv_prefix = "/opt/reprobox";

inline bool is_host(std::string_view os) { return os == "host" || os.starts_with("host:/"); }

// Empty for any other os.
inline std::string host_python(std::string_view os) {
  return std::string(os.starts_with("host:/") ? os.substr(5) : "");
}

}  // namespace reprobox::images

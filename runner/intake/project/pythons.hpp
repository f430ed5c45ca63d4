// The Pythons that this machine has.
#pragma once

#include "sandbox/base/files.hpp"

namespace reprobox::project {

// Going by what it says itself: "3.11.2".
std::string version_of_python(const fs::path& interpreter);
// "3.11" of "3.11.2".
std::string series_of(const std::string& version);

// The first whose version meets `range`, such as ">=3.9", among `python3` on PATH, the others there, and those of pyenv
// and uv. It is no link and no shim. Empty if there is none.
fs::path find_interpreter(const std::string& range);

}  // namespace reprobox::project

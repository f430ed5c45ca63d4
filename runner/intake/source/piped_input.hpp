// What was piped into reprobox, kept so that every trial can read it.
#pragma once

#include "sandbox/base/files.hpp"

namespace reprobox {

// Copies stdin to `file` if it is a pipe or a file, and returns whether that held anything.
bool save_piped_input(const fs::path& file);

}  // namespace reprobox

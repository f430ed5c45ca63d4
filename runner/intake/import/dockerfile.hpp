// A Dockerfile's last stage, as facts and steps.
#pragma once

#include "runner/intake/import/dockerfile_syntax.hpp"
#include "runner/intake/import/forms.hpp"

namespace reprobox::pasted {

bool is_dockerfile(const std::string& name, std::span<const Line> lines);

// One entry for each instruction. `lines` start at line `first_line` of the file.
std::vector<Entry> read_dockerfile(const std::string& name, std::span<const Line> lines, std::size_t first_line);

// Fills the cursor's entry from a command that installs packages or tidies up after one that does. Returns false, with
// the entry as it was, for any other command and for one with options that a manifest has no words for.
bool read_install_command(Cursor& cursor, Strings words, const std::string& folder);

// The absolute path that `name` has in `folder`. A / at its end stays.
std::string path_in(const std::string& folder, const std::string& name);

}  // namespace reprobox::pasted

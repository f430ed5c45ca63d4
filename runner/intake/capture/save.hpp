// Writes a capture: NAME.yaml, and the files that it took in NAME.files beside it.
#pragma once

#include "runner/intake/capture/draft.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::capture {

fs::path files_folder_of(const fs::path& manifest);

// An input fault for a name that can have no such folder beside it, or if the folder exists and is not to be replaced.
void check_destination(const fs::path& manifest, bool replace);

void save(const Draft& draft, const fs::path& manifest);

}  // namespace reprobox::capture

// What a capture took, in words.
#pragma once

#include "runner/intake/capture/draft.hpp"

namespace reprobox::capture {

// A line each for the OS, the packages, the files, the variables and the settings.
Strings things_taken(const Draft& draft);

// The paths of the files that go beside the manifest.
Strings copied_paths(const Draft& draft);

}  // namespace reprobox::capture

// The secrets that a command on this machine's own files may have read and printed.
#pragma once

#include "runner/model/manifest.hpp"
#include "runner/secrets/redactor.hpp"

namespace reprobox {

// Teaches the redactor the private files and the files of settings in and above the command's folder, the private files
// of the home, and any that the manifest names. None of them is shared.
void learn_own_secrets(const Manifest& manifest, Redactor& redactor);

}  // namespace reprobox

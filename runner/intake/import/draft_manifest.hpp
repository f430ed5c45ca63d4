// A draft as the text of a manifest.
#pragma once

#include <string>

#include "images/build/builder.hpp"
#include "runner/intake/import/draft.hpp"
#include "runner/secrets/redactor.hpp"

namespace reprobox::pasted {

// Replaces the versions that are gone and marks each. Returns a sentence for each.
Strings use_nearest(Draft& draft, images::Builder& builder);

// The notes head the file. Without a script it gets one that says so and fails.
std::string manifest_text(const Draft& draft, Redactor& redactor);

}  // namespace reprobox::pasted

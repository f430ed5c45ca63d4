// The sides of `bisect --good clean`: this machine as it is, and a fresh clone at a plain path with an empty home.
#pragma once

#include <optional>
#include <string>

#include "images/build/builder.hpp"
#include "runner/model/manifest.hpp"

namespace reprobox::clean {

// `manifest` is from manifest_of_shell(). Runs the command a few times, with writes that vanish, to see which files it
// touches. `input` is a file that it reads as its stdin. Says what each side is.
void add_clean_side(images::Builder& builder, Manifest& manifest, const std::optional<std::string>& input);

}  // namespace reprobox::clean

// Notices that something has changed a layer. Its outline, a sum over its files' names, modes, sizes and times, is
// noted when it is made. Working that out again looks at every file, for a few microseconds each.
#pragma once

#include "images/store/store.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::images {

// For when a command has failed: drops each of these layers whose outline has changed, and then throws.
void expect_undamaged(Store& store, const Strings& layers);

// Notes what `draft` holds, just before it becomes `layer`.
void remember_outline(Store& store, const fs::path& draft, const fs::path& layer);
// The question that the store's answer is filed under.
Json outline_question(const fs::path& layer);

// Whether the layer exists and lost nothing to a power cut. Only its first use since the machine started looks at its
// files, which spares every build a sync of the whole disk.
bool is_whole_layer(const Store& store, const fs::path& layer);

}  // namespace reprobox::images

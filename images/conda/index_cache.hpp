// micromamba's cache of the channels' indexes. It keeps one that it cannot read, and takes that for an empty channel.
#pragma once

#include "sandbox/base/files.hpp"

namespace reprobox::images::conda {

// So that they are fetched again. Returns whether there were any.
bool drop_damaged_indexes(const fs::path& packages_folder);

}  // namespace reprobox::images::conda

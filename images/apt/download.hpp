// Gets .deb files from the mirror.
#pragma once

#include "images/apt/apt_client.hpp"

namespace reprobox::images {

// Into the store. Files that arrived whole are kept even if others fail.
void download_debs(AptClient& apt, Store& store, const Packages& packages);

}  // namespace reprobox::images

// Keeps an image shallow: overlayfs takes 500 layers at most, and looks for each new name in all of them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "images/store/store.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::images {

constexpr std::size_t most_unmerged = 64;

struct PackageLayer {
  std::string name;
  std::uint64_t size = 0;    // of the package file
  fs::path folder;           // a layer of plain files, folders and links: no whiteouts
  bool keeps_order = false;  // it stays above and below the others that do, since they hold the same paths
};

// Layers that show the same files, lowest first. A few stay as they are. Of more, small packages are merged by
// hard links into bins chosen by their names, so a new mix links again only the few bins whose members changed.
// No symbolic link is followed.
Strings merged_layers(Store& store, const std::vector<PackageLayer>& packages);

// Adds hard links to all of `from`. As in an overlay, folders merge and anything else hides what was there.
void link_tree(const fs::path& from, const fs::path& into);

}  // namespace reprobox::images

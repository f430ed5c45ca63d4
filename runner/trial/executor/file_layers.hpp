// Cuts a trial's files into layers that other mixes can use too, so that a mix costs only what differs.
//
// The files in which the two sides agree are one layer. Those in which they differ are cut, in the order of their
// paths, into a fixed row of blocks. A search mostly asks for runs of neighbours, so most blocks of a mix are wholly
// one side's, and are in the store already.
#pragma once

#include <vector>

#include "runner/model/manifest.hpp"

namespace reprobox {

// Each holds `file:` entries alone, and may be empty. Stacked in this order, they show what placing all of them would.
struct FileLayers {
  Environment common;
  // Those that several blocks put files into. overlayfs may mark a new folder as opaque, so no block may make them.
  Environment folders;
  std::vector<Environment> blocks;  // none depends on another
};

class FileCutter {
 public:
  explicit FileCutter(const Manifest& manifest);

  // Nothing where the files must stay in one layer: no file differs, a setup may rename their folders, or one entry
  // lies beneath another that is no folder, so that their order matters.
  std::optional<FileLayers> cut(const Environment& environment) const;

 private:
  DeltaIds differing_;  // in order
  std::size_t block_size_ = 0;
};

}  // namespace reprobox

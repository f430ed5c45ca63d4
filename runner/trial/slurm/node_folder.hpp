// A place for the store on a node's own disk, which this user's workers there share. The last to leave empties it.
#pragma once

#include "sandbox/base/fd.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::slurm {

class NodeFolder {
 public:
  // Throws if another user has taken the name under `parent`, which anyone may be able to write.
  explicit NodeFolder(const fs::path& parent);
  NodeFolder(const NodeFolder&) = delete;
  NodeFolder& operator=(const NodeFolder&) = delete;
  ~NodeFolder();

  fs::path store() const { return path_ / "store"; }

 private:
  fs::path path_;
  Fd presence_;
};

}  // namespace reprobox::slurm

// Prepares the writable tops of overlays on this machine's folders.
//
// Before a write, overlayfs copies the file and the folders above it to the top. It cannot when their owner or group
// has no id in our user namespace, as root has not in a plain user's. It needs not if the copies are there already, so
// they are made beforehand for each place where the command is likely to write.
#pragma once

#include <set>

#include "sandbox/base/files.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

class UpperFolders {
 public:
  // `all_ids` says that every owner has an id here, so that nothing has to be copied.
  UpperFolders(const Spec& spec, bool all_ids);

  // Makes `upper` as the top for this machine's `folder`.
  void make(const fs::path& folder, const fs::path& upper) const;

  const std::set<fs::path>& paths() const { return copied_; }

 private:
  void add(const fs::path& path);
  void add_shared_files(const fs::path& folder);

  std::set<fs::path> copied_;  // free of links, and with each path all those above it
};

}  // namespace reprobox::sandbox

// What a full bundle holds, laid out unpacked in a folder that the nodes can read. A search can then add packages to
// it, as the walk through versions must, and a node copies only the files that it lacks.
#pragma once

#include <set>

#include "images/store/store.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::slurm {

// The folder, which goes with this object. Its owner alone can read it.
class Supplies {
 public:
  // Makes it under `parent`, with a copy of this program for nodes that have none. Removes the folders that
  // killed commands of this machine left there.
  explicit Supplies(const fs::path& parent);

  const fs::path& folder() const { return folder_.path(); }
  // The command that starts a worker on a node.
  Strings worker_command() const;
  // Passes over hashes that the store lacks: the trial that needs one says so.
  void add(const images::Store& store, const Strings& hashes);

 private:
  TemporaryFolder folder_;
  Fd owner_file_;  // locked for as long as this command runs
  std::set<std::string> added_;
};

// On a node: copies those of `hashes` that the folder has and the store lacks.
void take_supplies(const fs::path& folder, const Strings& hashes, images::Store& store);

}  // namespace reprobox::slurm

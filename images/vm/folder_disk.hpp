// The read-only disk through which guests see folders of this machine.
//
// It is one sparse file that all guests of this process have. A folder is packed as an EROFS image and appended, and a
// guest mounts that by its offset, so nothing has to be plugged in while it runs.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "images/store/store.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::images {

struct PackedFolder {
  std::uint64_t offset = 0;
  Strings opaque;  // of a layer, the folders that hide their namesakes in the layers beneath
};

// Any thread may call it.
class FolderDisk {
 public:
  explicit FolderDisk(Store& store);

  fs::path file() const { return folder_.path() / "disk"; }

  // Each is packed once, as it is then.
  PackedFolder add_layer(const fs::path& layer);
  PackedFolder add_folder(const fs::path& folder);
  // Packed anew, for a folder that is being written.
  PackedFolder add_changing(const fs::path& folder);
  // A folder that `fill` makes, once for each `name`.
  PackedFolder add_made(const std::string& name, const std::function<void(const fs::path&)>& fill);

 private:
  PackedFolder once(const std::string& key, const std::function<PackedFolder()>& pack);
  std::uint64_t append(const fs::path& folder);

  Store& store_;
  TemporaryFolder folder_;
  std::mutex mutex_;
  std::map<std::string, PackedFolder> packed_;
  std::uint64_t end_ = 0;
};

}  // namespace reprobox::images

// Adds many blobs and waits for the disk once. Store::add_file waits for each, some milliseconds a time.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "images/store/store.hpp"

namespace reprobox::images {

// For one thread. Where the store has every blob already, it writes nothing.
class BlobBatch {
 public:
  explicit BlobBatch(Store& store) : store_(store) {}

  // These return the SHA-256.
  std::string add_text(std::string_view content);
  std::string add_file(const fs::path& file);

  // Puts them into the store. Whatever was not committed is dropped when the batch goes.
  void commit();

 private:
  using Writer = std::function<void(std::string_view)>;

  bool has(const std::string& sha256) const { return drafts_.contains(sha256) || store_.has_blob(sha256); }
  std::string add_draft(const std::function<void(const Writer&)>& produce);

  Store& store_;
  std::optional<TemporaryFolder> folder_;
  std::map<std::string, fs::path> drafts_;  // by hash
  std::size_t started_ = 0;
};

}  // namespace reprobox::images

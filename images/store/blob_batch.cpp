#include "images/store/blob_batch.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "images/store/leases.hpp"
#include "images/store/ownership.hpp"
#include "images/store/sync.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/new_file.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {

std::string BlobBatch::add_draft(const std::function<void(const Writer&)>& produce) {
  if (!folder_) folder_.emplace(store_.scratch_in(store_.data_folder()));
  const fs::path draft = folder_->path() / std::to_string(started_++);
  Fd file = open_file(draft, O_WRONLY | O_CREAT | O_EXCL, blob_mode);
  Sha256 hasher;
  produce([&](std::string_view bytes) {
    hasher.add(bytes);
    write_all(file.get(), bytes);
  });
  check(::close(file.release()), "write {}", draft.native());
  seal_blob(draft);
  std::string hash = hasher.finish();
  drafts_[hash] = draft;
  return hash;
}

std::string BlobBatch::add_text(std::string_view content) {
  if (std::string hash = sha256(content); has(hash)) return hash;
  return add_draft([&](const Writer& write) { write(content); });
}

std::string BlobBatch::add_file(const fs::path& file) {
  if (std::string hash = sha256_of_file(file); has(hash)) return hash;
  return add_draft([&](const Writer& write) {
    const Fd source = open_file(file, O_RDONLY);
    std::array<char, 65536> buffer;
    while (const std::size_t count = read_some(source.get(), buffer.data(), buffer.size())) {
      interrupt::stop_if_asked();
      write({buffer.data(), count});
    }
  });
}

void BlobBatch::commit() {
  if (!folder_) return;
  const fs::path blobs = writable_folder(store_.data_folder() / "blobs");
  sync_tree(folder_->path());
  for (const auto& [hash, draft] : drafts_) {
    const fs::path target = blobs / hash;
    ::rmdir(target.c_str());  // an empty folder would stop the rename
    check(::rename(draft.c_str(), target.c_str()), "store {}", target.native());
  }
  sync_folder(blobs);
  drafts_.clear();
  folder_.reset();
}

}  // namespace reprobox::images

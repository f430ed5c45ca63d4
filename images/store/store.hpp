// Where reprobox keeps what it fetched and built. Everything is filed under a hash that the store computed itself.
// Any number of threads and processes may use it at once, and neither a kill nor a power cut leaves anything half made.
// Its folders may hold the user's own files too, which it never deletes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "sandbox/base/fd.hpp"
#include "sandbox/base/files.hpp"
#include "sandbox/base/json.hpp"

namespace reprobox::images {

class Leases;

// What Store::collect_garbage did.
struct Freed {
  std::uint64_t bytes = 0;
  std::size_t blobs = 0;
  std::size_t layers = 0;
  std::size_t in_use = 0;  // entries that stayed because another reprobox is running
};

class Store {
 public:
  // Under $REPROBOX_HOME, else the XDG folders.
  static Store open_default();
  // Neither touches the disk.
  explicit Store(const fs::path& home);
  // `data` holds what cannot be made again (blobs and records), and `cache` the rest.
  Store(const fs::path& data, const fs::path& cache);

  const fs::path& data_folder() const { return data_; }
  const fs::path& cache_folder() const { return cache_; }

  // Blobs are files by their SHA-256, which these return. For many at once, see BlobBatch.
  std::string add_text(std::string_view content);
  std::string add_file(const fs::path& file);
  // Quick: it reads a blob only if that was written to. A damaged one is dropped, so that it is fetched again.
  bool has_blob(const std::string& sha256) const;
  // Reads it all to check it, and throws if it is missing or damaged. Nobody may write to the file.
  fs::path blob(const std::string& sha256) const;

  // The layer that `recipe` describes: its inputs, parents, recipe version and grants. If the store lacks it, `make`
  // fills an empty folder, whose parent is scratch space. If `make` throws, nothing is kept.
  fs::path layer(const Json& recipe, const std::function<void(const fs::path&)>& make);
  bool has_layer(const Json& recipe) const;

  // Answers that are slow to get, such as a resolution. They may vanish at any time.
  bool has_answer(const Json& question) const;
  std::optional<Json> recall(const Json& question, std::optional<Seconds> max_age = std::nullopt) const;
  void remember(const Json& question, const Json& answer, Durability durability = Durability::cache);

  // A lasting folder for a client's own cache.
  fs::path client_cache(std::string_view client);
  // Waits until no other thread or process holds the lock of this name. It is held until the result goes.
  Fd lock(std::string_view name);
  // On the same file system as the layers.
  TemporaryFolder scratch();
  // Readable by its owner alone. The store never looks inside.
  fs::path records_folder() const;

  // Removes all that the store made but the records, the blobs that `needed` returns and what other running processes
  // have used. It calls `needed` itself, so that a record written meanwhile keeps its blobs.
  Freed collect_garbage(const std::function<std::set<std::string>()>& needed);

 private:
  friend class BlobBatch;

  fs::path blob_path(const std::string& sha256) const;
  fs::path layer_path(const Json& recipe) const;
  fs::path answer_path(const Json& question) const;
  TemporaryFolder scratch_in(const fs::path& home);

  fs::path data_;
  fs::path cache_;
  std::shared_ptr<Leases> leases_;
};

}  // namespace reprobox::images

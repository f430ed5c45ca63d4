// What every command works with: the store, the launcher, the builder and the records, and the SOURCE that it was
// given.
#pragma once

#include <optional>
#include <string>

#include "images/build/builder.hpp"
#include "runner/formats/manifest/reader.hpp"
#include "runner/formats/record/record_shelf.hpp"

namespace reprobox {

// A manifest, a record or a bundle.
struct Source {
  Manifest manifest;
  std::optional<images::Lock> lock;
  std::optional<Record> record;  // unless it is a manifest
  bool is_ours = false;          // a record from this user's own shelf, whose verdicts can be believed
  bool unconfined = false;       // to be run outside any sandbox; only a command line can ask for that
};

class Workspace {
 public:
  Workspace(images::Store store, images::Grants grants, bool offline);

  images::Store& store() { return store_; }
  sandbox::Launcher& launcher() { return launcher_; }
  images::Builder& builder() { return builder_; }
  RecordShelf& shelf() { return shelf_; }

  // `name` is a file, a folder with a manifest.yaml, or a record's id.
  Source open(const std::string& name, Purpose purpose);
  Source open_ignoring_lock_file(const std::string& name, Purpose purpose);

  // One source whose own side is `bad`'s and whose baseline is `good`'s own side, each with the packages it had.
  Source pair(Source& good, Source& bad);

  // Resolves what `lock` lacks: the manifest's own side, or both.
  void pin_own_side(const Manifest& manifest, std::optional<images::Lock>& lock);
  void pin_both_sides(const Manifest& manifest, std::optional<images::Lock>& lock);

 private:
  Source open_record_file(const fs::path& file, const Json& document);

  images::Store store_;
  sandbox::Launcher launcher_;
  images::Builder builder_;
  RecordShelf shelf_;
};

// The file that `name` stands for, and NAME.lock.json for NAME.yaml.
fs::path source_file(const std::string& name);
fs::path lock_file_of(const fs::path& manifest_file);

}  // namespace reprobox

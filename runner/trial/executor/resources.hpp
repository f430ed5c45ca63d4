// What every command works with: the store, the launcher, the builder and the records.
#pragma once

#include "images/build/builder.hpp"
#include "runner/formats/record/record_store.hpp"

namespace reprobox {

class Resources {
 public:
  Resources(images::Store store, images::Grants grants, bool offline);

  images::Store& store() { return store_; }
  sandbox::Launcher& launcher() { return launcher_; }
  images::Builder& builder() { return builder_; }
  RecordStore& records() { return records_; }

 private:
  images::Store store_;
  sandbox::Launcher launcher_;
  images::Builder builder_;
  RecordStore records_;
};

// Resolves what `lock` lacks: the manifest's own side, or both.
void pin_own_side(images::Builder& builder, const Manifest& manifest, std::optional<images::Lock>& lock);
void pin_both_sides(images::Builder& builder, const Manifest& manifest, std::optional<images::Lock>& lock);

}  // namespace reprobox

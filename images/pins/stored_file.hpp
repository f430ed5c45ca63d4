// A file from beside the manifest, which requests and pins name by its content: store:SHA256/NAME.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace reprobox::images {

struct StoredFile {
  std::string sha256;
  std::string name;  // not empty, with no slash, and neither . nor ..; otherwise a stranger's text

  std::string text() const { return "store:" + sha256 + "/" + name; }
};

// Whether `text` starts as one does, well formed or not. No path, URL or package name may.
bool is_stored(std::string_view text);

// Nothing unless all of `text` is one.
std::optional<StoredFile> read_stored_file(std::string_view text);

// The one inside a spec or an os, as in "tar:store:…" or "a @ store:…[extra] ; marker". `spec` holds its text().
std::optional<StoredFile> stored_file_in(std::string_view spec);

}  // namespace reprobox::images

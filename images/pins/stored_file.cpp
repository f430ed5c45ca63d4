#include "images/pins/stored_file.hpp"

#include <algorithm>

#include "sandbox/base/sha256.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::images {
namespace {

constexpr std::string_view store_mark = "store:";

}  // namespace

bool is_stored(std::string_view text) { return text.starts_with(store_mark); }

std::optional<StoredFile> read_stored_file(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (!is_stored(text) || slash == std::string_view::npos) return std::nullopt;
  const std::string_view hash = text.substr(store_mark.size(), slash - store_mark.size());
  const std::string_view name = text.substr(slash + 1);
  if (!is_sha256(hash) || name.empty() || name == "." || name == ".." || contains(name, "/")) return std::nullopt;
  return StoredFile{std::string(hash), std::string(name)};
}

std::optional<StoredFile> stored_file_in(std::string_view spec) {
  std::string_view text = spec.substr(std::min(spec.find(store_mark), spec.size()));
  const bool is_pip_line = !spec.starts_with("tar:") && !spec.starts_with("oci:") && !spec.ends_with(".deb");
  if (!is_pip_line) return read_stored_file(text);
  // Extras, a marker and options may follow the file.
  text = text.substr(0, std::min({text.find(" ; "), text.find(" --hash="), text.find(" --subdirectory=")}));
  if (text.ends_with(']')) text = text.substr(0, text.rfind('['));
  return read_stored_file(text);
}

}  // namespace reprobox::images

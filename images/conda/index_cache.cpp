#include "images/conda/index_cache.hpp"

#include <algorithm>
#include <fstream>

#include "sandbox/base/text.hpp"

namespace reprobox::images::conda {
namespace {

// An index has hundreds of megabytes, so only its ends are read. They tell a login page or half a file.
bool is_damaged_index(const fs::path& path) {
  std::ifstream file(path, std::ios::ate);
  if (!file) return false;
  const std::streamoff size = file.tellg();
  const std::streamoff length = std::min<std::streamoff>(size, 64);
  const auto text_at = [&](std::streamoff offset) {
    std::string text(length, ' ');
    file.seekg(offset).read(text.data(), length);
    return trim(text);
  };
  // A channel may serve an empty file for a platform that it has nothing for.
  return size > 0 && !(text_at(0).starts_with('{') && text_at(size - length).ends_with('}'));
}

}  // namespace

bool drop_damaged_indexes(const fs::path& packages_folder) {
  bool dropped = false;
  std::error_code gone;
  for (fs::path index : fs::directory_iterator(packages_folder / "cache", gone)) {
    if (index.extension() != ".json" || index.stem().has_extension() || !is_damaged_index(index)) continue;
    for (const char* extension : {".json", ".solv", ".state.json"})
      fs::remove(index.replace_extension(extension), gone);
    dropped = true;
  }
  return dropped;
}

}  // namespace reprobox::images::conda

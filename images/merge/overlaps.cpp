#include "images/merge/overlaps.hpp"

#include <algorithm>
#include <unordered_map>

#include "sandbox/base/sha256.hpp"

#include "sandbox/base/json_keys.hpp"

namespace reprobox::images {

REPROBOX_JSON_KEYS(Overlap) {
  keys.required("lower", value.lower);
  keys.required("upper", value.upper);
  keys.required("paths", value.paths);
}

const Strings& OverlapFinder::files_in(const std::string& layer) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = files_.find(layer); found != files_.end()) return found->second;
  Strings files;
  for (auto entry = fs::recursive_directory_iterator(layer); entry != fs::recursive_directory_iterator(); ++entry) {
    if (entry->path().filename() == "__pycache__") {
      entry.disable_recursion_pending();
    } else if (!entry->is_symlink() && entry->is_regular_file()) {
      files.push_back(entry->path().native().substr(layer.size()));
    }
  }
  std::ranges::sort(files);
  return files_[layer] = std::move(files);
}

std::vector<Overlap> OverlapFinder::find(const Strings& layers) {
  const Json question{{"overlaps", layers}};
  if (const std::optional<Json> known = store_.recall(question)) return known->get<std::vector<Overlap>>();
  std::unordered_map<std::string_view, std::size_t> highest;
  std::vector<Overlap> overlaps;
  for (std::size_t lower = layers.size(); lower-- > 0;) {
    std::map<std::size_t, Strings> hidden;
    for (const std::string& path : files_in(layers[lower])) {
      const std::size_t upper = highest.try_emplace(path, lower).first->second;
      if (upper != lower && sha256_of_file(layers[upper] + path) != sha256_of_file(layers[lower] + path)) {
        hidden[upper].push_back(path);
      }
    }
    for (auto& [upper, paths] : hidden) overlaps.push_back({lower, upper, std::move(paths)});
  }
  store_.remember(question, overlaps);
  return overlaps;
}

}  // namespace reprobox::images

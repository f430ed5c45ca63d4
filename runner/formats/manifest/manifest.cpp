#include "runner/formats/manifest/manifest.hpp"

#include <set>

namespace reprobox {

Side good_side(const Manifest& manifest) {
  if (manifest.baseline) return *manifest.baseline;
  Side side = manifest.own;
  std::erase_if(side.environment, [](const auto& entry) {
    const std::string kind = kind_of(entry.first);
    return kind != "file" && kind != "setup" && kind != "script";
  });
  return side;
}

Strings stored_files(const Manifest& manifest) {
  std::set<std::string> hashes;
  for (const Side& side : {manifest.own, good_side(manifest)}) {
    for (const std::string& hash : images::local_files(side.request)) hashes.insert(hash);
    for (const auto& [path, file] : entries_of(side.environment, "file")) {
      if (file.contains("sha256")) hashes.insert(file.at("sha256").get<std::string>());
    }
  }
  return {hashes.begin(), hashes.end()};
}

}  // namespace reprobox

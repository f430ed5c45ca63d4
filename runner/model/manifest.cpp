#include "runner/model/manifest.hpp"

#include <set>
#include <tuple>

#include "images/pins/stored_file.hpp"
#include "runner/model/delta_kinds.hpp"

namespace reprobox {

bool Manifest::operator==(const Manifest& other) const {
  const auto meaning = [](const Manifest& one) {
    return std::tie(one.name, one.own, one.baseline, one.timeout, one.expect, one.mounts, one.network, one.folder);
  };
  return meaning(*this) == meaning(other) && uses_machine(*this) == uses_machine(other);
}

Side good_side(const Manifest& manifest) {
  if (manifest.baseline) return *manifest.baseline;
  Side side = manifest.own;
  std::erase_if(side.environment, [](const auto& entry) { return !row_of(entry.first.kind()).is_on_default_side; });
  return side;
}

bool uses_machine(const Manifest& manifest) {
  const auto has_machine = [](const Side& side) {
    return !entries_of(side.environment, DeltaKind::machine).empty() ||
           !entries_of(side.environment, DeltaKind::sysctl).empty();
  };
  return manifest.in_vm || has_machine(manifest.own) || (manifest.baseline && has_machine(*manifest.baseline));
}

Strings stored_files(const Manifest& manifest) {
  std::set<std::string> hashes;
  for (const Side& side : {manifest.own, good_side(manifest)}) {
    for (const std::string& hash : images::local_files(side.request)) hashes.insert(hash);
    if (const auto kernel = side.environment.find("machine:kernel"); kernel != side.environment.end()) {
      if (const auto file = images::read_stored_file(value_text(kernel->second))) hashes.insert(file->sha256);
    }
    for (const auto& [path, file] : entries_of(side.environment, DeltaKind::file)) {
      if (file.contains("sha256")) hashes.insert(file.at("sha256").get<std::string>());
    }
  }
  return {hashes.begin(), hashes.end()};
}

}  // namespace reprobox

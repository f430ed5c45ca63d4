#include "runner/trial/executor/file_layers.hpp"

#include <algorithm>
#include <set>

namespace reprobox {
namespace {

constexpr std::size_t most_blocks = 32;
constexpr std::size_t smallest_block = 128;

// Adds the entries of the folders above the layer's own, since the top layer that has a folder gives its mode. Returns
// all those folders, or nothing if one of them is placed as something else.
std::optional<std::set<std::string>> add_folders_above(Environment& layer, const Environment& all) {
  std::set<std::string> folders;
  for (const auto& [id, entry] : layer) {
    std::string path = id.name();
    if (entry.contains("folder")) folders.insert(path);
    do {
      path.erase(path.rfind('/'));
    } while (!path.empty() && folders.insert(path).second);
  }
  for (const std::string& folder : folders) {
    const auto entry = all.find(file_id(folder));
    if (entry == all.end()) continue;
    if (!entry->second.contains("folder")) return std::nullopt;
    layer.insert(*entry);
  }
  return folders;
}

}  // namespace

FileCutter::FileCutter(const Manifest& manifest) {
  // A virtual machine has a disk for each layer, and few places for them.
  if (!manifest.baseline || uses_machine(manifest)) return;
  const Environment& bad = manifest.own.environment;
  const Environment& good = manifest.baseline->environment;
  for (const auto& [id, entry] : bad) {
    const auto other = good.find(id);
    if (id.kind() == DeltaKind::file && (other == good.end() || other->second != entry)) differing_.push_back(id);
  }
  for (const auto& [id, entry] : good) {
    if (id.kind() == DeltaKind::file && !bad.contains(id)) differing_.push_back(id);
  }
  std::sort(differing_.begin(), differing_.end());
  block_size_ = std::max(smallest_block, (differing_.size() + most_blocks - 1) / most_blocks);
}

std::optional<FileLayers> FileCutter::cut(const Environment& environment) const {
  if (differing_.empty() || environment.contains("setup") || environment.contains("system:workdir"))
    return std::nullopt;
  FileLayers layers{.blocks = std::vector<Environment>((differing_.size() + block_size_ - 1) / block_size_)};
  std::size_t next = 0;
  for (const auto& entry : environment) {
    if (entry.first.kind() != DeltaKind::file) continue;
    while (next < differing_.size() && differing_[next] < entry.first) ++next;
    const bool differs = next < differing_.size() && differing_[next] == entry.first;
    Environment& layer = differs ? layers.blocks[next / block_size_] : layers.common;
    layer.insert(layer.end(), entry);
  }
  if (!add_folders_above(layers.common, environment)) return std::nullopt;
  std::map<std::string, std::size_t> users;
  for (Environment& block : layers.blocks) {
    std::optional<std::set<std::string>> folders = add_folders_above(block, environment);
    if (!folders) return std::nullopt;
    folders->emplace(work_folder);  // the sandbox that places a block makes it
    for (const std::string& folder : *folders) ++users[folder];
  }
  for (const auto& [folder, count] : users) {
    if (count < 2) continue;
    const auto entry = environment.find(file_id(folder));
    if (entry != environment.end() && !entry->second.contains("folder")) return std::nullopt;
    layers.folders[file_id(folder)] =
        entry != environment.end() ? entry->second : Json{{"folder", true}, {"mode", "755"}};
  }
  return layers;
}

}  // namespace reprobox

#include "runner/diagnose/refine/release_files.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "runner/diagnose/refine/line_diff.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox {
namespace {

using sandbox::Placement;

// The old files are copied into each trial.
constexpr std::size_t most_changed_files = 10'000;
constexpr std::uint64_t most_changed_bytes = 512 * mebibyte;

bool are_alike(const ReleaseFiles::File& one, const ReleaseFiles::File& other) {
  if (one.is_link != other.is_link || one.mode != other.mode) return false;
  if (one.is_link) return fs::read_symlink(one.source) == fs::read_symlink(other.source);
  return fs::equivalent(one.source, other.source) || (fs::file_size(one.source) == fs::file_size(other.source) &&
                                                      sha256_of_file(one.source) == sha256_of_file(other.source));
}

std::string name_in_package(const std::string& path) {
  static const RE2 lead(R"(^.*/(site|dist)-packages/|^/opt/conda/|^/usr/local/)", RE2::Latin1);
  std::string name = path;
  RE2::Replace(&name, lead, "");
  return name;
}

// "marshmallow" for the files of marshmallow-4.0.0.dist-info.
std::optional<std::string> metadata_owner(const std::string& name) {
  static const RE2 python(R"(([^/-]+)-[^/]*\.(?:dist|egg)-info(?:/.*)?)", RE2::Latin1);
  static const RE2 conda(R"(conda-meta/(.+)-[^-]+-[^-]+\.json)", RE2::Latin1);
  std::string owner;
  return RE2::FullMatch(name, python, &owner) || RE2::FullMatch(name, conda, &owner) ? std::optional(to_lower(owner))
                                                                                     : std::nullopt;
}

}  // namespace

// Only the layers that the other image lacks can differ. Walking them follows no link, so no stranger's package can
// lead to a file of this machine.
ReleaseFiles::Tree ReleaseFiles::read_tree(const Strings& layers, const Strings& other_layers) {
  static const RE2 compiled(R"((.*)/__pycache__/([^/.]+)\.[^/]*\.pyc)", RE2::Latin1);
  Tree tree;
  for (const std::string& layer : layers) {
    if (std::ranges::count(other_layers, layer) > 0) continue;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(layer)) {
      const std::string path = "/" + entry.path().lexically_relative(layer).native();
      const fs::file_status status = entry.symlink_status();
      std::string folder;
      std::string stem;
      if (fs::is_directory(status)) {
        tree.folders.insert(path);
      } else if (RE2::FullMatch(path, compiled, &folder, &stem)) {
        tree.compiled[fmt::format("{}/{}.py", folder, stem)].push_back(path);
      } else if (fs::is_regular_file(status) || fs::is_symlink(status)) {
        tree.files[path] = {entry.path(), fs::is_symlink(status), static_cast<unsigned>(status.permissions())};
      }
    }
  }
  return tree;
}

ReleaseFiles::ReleaseFiles(const images::Image& old_image, const images::Image& new_image)
    : old_(read_tree(old_image.layers, new_image.layers)), new_(read_tree(new_image.layers, old_image.layers)) {
  std::set<std::string> paths;
  std::uint64_t bytes = 0;
  for (const auto& [path, file] : old_.files) {
    if (new_.files.contains(path) && are_alike(file, new_.files.at(path))) continue;
    paths.insert(path);
    if (!file.is_link) bytes += fs::file_size(file.source);
  }
  for (const auto& [path, file] : new_.files) {
    if (!old_.files.contains(path)) paths.insert(path);
  }
  if (paths.size() > most_changed_files || bytes > most_changed_bytes) {
    throw Error(Fault::input, fmt::format("the two releases differ in more than {} files or {}", most_changed_files,
                                          format_size(most_changed_bytes)));
  }
  std::map<std::string, Strings> metadata;
  for (const std::string& path : paths) {
    const std::string name = name_in_package(path);
    if (const std::optional<std::string> owner = metadata_owner(name)) {
      metadata[*owner].push_back(path);
    } else {
      changes_.push_back({name, {path}});
    }
  }
  for (const auto& [owner, files] : metadata) changes_.push_back({owner + ".dist-info", files, true});
}

std::optional<std::pair<std::optional<std::string>, std::optional<std::string>>> ReleaseFiles::texts_of(
    const Change& change) const {
  if (change.is_metadata) return std::nullopt;
  std::pair<std::optional<std::string>, std::optional<std::string>> texts;
  for (const auto& [tree, text] : {std::pair(&old_, &texts.first), std::pair(&new_, &texts.second)}) {
    const auto file = tree->files.find(change.paths[0]);
    if (file == tree->files.end()) continue;
    if (file->second.is_link || fs::file_size(file->second.source) > most_compared_bytes) return std::nullopt;
    *text = read_file(file->second.source);
    if (!can_compare_lines(**text)) return std::nullopt;
  }
  return texts;
}

std::vector<Placement> ReleaseFiles::placements(const std::vector<Choice>& choices) const {
  std::vector<Placement> gone;
  std::vector<Placement> placed;
  // An empty folder would still be a package to Python.
  std::set<std::string> emptied;
  for (const std::string& folder : new_.folders) {
    if (!old_.folders.contains(folder) && contains(folder, "-packages/")) emptied.insert(folder);
  }
  const auto keep_folders_of = [&](const fs::path& path) {
    for (fs::path folder = path.parent_path(); folder.has_relative_path(); folder = folder.parent_path())
      emptied.erase(folder);
  };
  for (std::size_t index = 0; index < changes_.size(); ++index) {
    const Choice& choice = choices[index];
    for (const std::string& path : changes_[index].paths) {
      if (choice.is_new) {
        keep_folders_of(path);
        continue;
      }
      // Python may trust a compiled file without a look at its source.
      if (new_.compiled.contains(path)) {
        for (const std::string& compiled : new_.compiled.at(path)) gone.push_back({Placement::Kind::absent, compiled});
      }
      const auto old_file = old_.files.find(path);
      if (old_file == old_.files.end()) {
        gone.push_back({Placement::Kind::absent, path});
      } else if (const File& file = old_file->second; choice.text) {
        placed.push_back({Placement::Kind::text, path, *choice.text, file.mode});
      } else if (file.is_link) {
        placed.push_back({Placement::Kind::link, path, fs::read_symlink(file.source)});
      } else {
        placed.push_back({Placement::Kind::copy, path, file.source, file.mode});
      }
    }
  }
  for (const std::string& folder : emptied) {
    if (!emptied.contains(fs::path(folder).parent_path())) gone.push_back({Placement::Kind::absent, folder});
  }
  gone.insert(gone.end(), placed.begin(), placed.end());
  return gone;
}

}  // namespace reprobox

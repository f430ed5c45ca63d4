#include "images/pip/source_folder.hpp"

#include <algorithm>

#include "images/archive/archive.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images::pip {
namespace {

constexpr std::uint64_t source_folder_limit = 256 * mebibyte;

bool is_left_out(const fs::path& path) {
  const std::string name = path.filename();
  return name == ".git" || name == ".hg" || name == ".tox" || name == ".env" || name == "__pycache__" ||
         name.ends_with(".lock.json") || name.ends_with(".egg-info") || fs::exists(path / "pyvenv.cfg");
}

std::vector<fs::path> source_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::uint64_t size = 0;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::recursive_directory_iterator(); ++entry) {
    if (is_left_out(entry->path())) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.push_back(entry->path());
      size += entry->file_size();
    }
    if (size > source_folder_limit) {
      throw Error(Fault::input,
                  fmt::format("the folder {} holds more than {}", folder.string(), format_size(source_folder_limit)),
                  "Build a source package or a wheel of it, and list that file.");
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

void pack_source_folder(const fs::path& folder, const Locate& locate, const fs::path& tar) {
  if (!fs::exists(folder / "pyproject.toml") && !fs::exists(folder / "setup.py")) {
    throw Error(Fault::input, fmt::format("the folder {} has no pyproject.toml or setup.py", folder.string()),
                "For a folder of wheels, write --find-links before it.");
  }
  std::vector<TarEntry> entries;
  for (const fs::path& file : source_files(folder)) {
    const bool executable = (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none;
    entries.push_back(
        {"source" / file.lexically_relative(folder), fs::canonical(locate(file)), fs::perms(executable ? 0755 : 0644)});
  }
  pack_entries(entries, tar);
}

}  // namespace reprobox::images::pip

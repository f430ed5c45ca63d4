#include "images/pip/source_folder.hpp"

#include <algorithm>

#include "images/archive/archive.hpp"
#include "images/pip/git_checkout.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images::pip {
namespace {

constexpr std::uint64_t source_folder_limit = 256 * mebibyte;
constexpr std::uint64_t least_size_of_an_entry = 512;

bool is_left_out(const fs::path& path) {
  const std::string name = path.filename();
  std::error_code unreadable;
  return name == ".git" || name == ".hg" || name == ".tox" || name == ".env" || name == "__pycache__" ||
         name.ends_with(".lock.json") || name.ends_with(".egg-info") || fs::exists(path / "pyvenv.cfg", unreadable);
}

struct SourceWalk {
  const fs::path& top;
  const Locate& locate;
  std::map<fs::path, fs::path> files;  // by name in the project, the real path
  std::vector<fs::path> open;
  std::uint64_t size = 0;

  void add_folder(const fs::path& real, const fs::path& name) {
    const auto holds_an_open_one = [&](const fs::path& folder) { return is_beneath(folder, real); };
    if (std::ranges::any_of(open, holds_an_open_one)) return;  // a link back up would never end
    open.push_back(real);
    for (const fs::directory_entry& entry : fs::directory_iterator(real)) {
      std::error_code dangling;
      const bool is_folder = entry.is_directory(dangling);
      if ((!is_folder && !entry.is_regular_file(dangling)) || is_left_out(entry.path())) continue;
      count(is_folder ? 0 : entry.file_size());
      const fs::path target = fs::canonical(locate(entry.path()));
      if (is_folder) {
        add_folder(target, name / entry.path().filename());
      } else {
        files[name / entry.path().filename()] = target;
      }
    }
    open.pop_back();
  }

  void count(std::uint64_t bytes) {
    size += std::max(bytes, least_size_of_an_entry);
    if (size <= source_folder_limit) return;
    throw Error(Fault::input,
                fmt::format("the folder {} holds more than {}", top.string(), format_size(source_folder_limit)),
                "Build a source package or a wheel of it, and list that file.");
  }
};

}  // namespace

StoredFile store_source_folder(const fs::path& folder, const std::string& subdirectory, const Locate& locate,
                               Store& store) {
  const fs::path project = subdirectory.empty() ? folder : folder / subdirectory;
  if (!fs::exists(project / "pyproject.toml") && !fs::exists(project / "setup.py")) {
    throw Error(Fault::input, fmt::format("the folder {} has no pyproject.toml or setup.py", project.string()),
                "For a folder of wheels, write --find-links before it.");
  }
  SourceWalk walk{.top = folder, .locate = locate};
  walk.add_folder(fs::canonical(folder), "");
  Strings names;
  for (const auto& [name, path] : walk.files) names.push_back(name);
  const TemporaryFolder scratch = store.scratch();
  const std::map<std::string, std::string> notes = checkout_notes(fs::canonical(folder), project, names);
  for (const auto& [name, text] : notes)
    write_file(walk.files[name] = scratch.path() / name, text, 0644, Durability::cache);

  std::vector<TarEntry> entries;
  for (const auto& [name, path] : walk.files) {
    const bool executable = (fs::status(path).permissions() & fs::perms::owner_exec) != fs::perms::none;
    entries.push_back({"source" / name, path, fs::perms(executable ? 0755 : 0644)});
  }
  pack_entries(entries, scratch.path() / "source");
  return {store.add_file(scratch.path() / "source"), std::string(notes.empty() ? packed_folder : packed_checkout)};
}

}  // namespace reprobox::images::pip

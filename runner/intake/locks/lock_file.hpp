// What the lock file of another tool pins for Linux: uv, Poetry, PDM, Pipenv, pylock.toml, conda-lock and pixi.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sandbox/base/text.hpp"

namespace reprobox::locks {

struct Package {
  enum class Source { index, url, git, path, project };  // `project` is the folder that holds the lock

  std::string name;     // in its normal form
  std::string version;  // may be empty, unless it comes from an index
  Source source = Source::index;
  std::string location;  // a URL, git+URL@commit, or a path that is absolute or starts at the lock's folder
  bool editable = false;
  std::string marker;     // what is left of its marker on Linux, such as the Pythons that need it
  bool optional = false;  // only an extra or a group that is not for development or tests asks for it

  // A line for a requirements file, without -e.
  std::string requirement() const;
};

struct CondaPackage {
  std::string name;
  std::string version;
  std::string build;
  std::string channel;  // "conda-forge"
  std::string url;

  std::string spec() const { return name + "=" + version + "=" + build; }
};

struct LockFile {
  std::string tool;
  std::vector<Package> pip;  // a name stands twice only under different markers
  std::vector<CondaPackage> conda;
  std::string python;           // "3.11.4" or "3.11", where the lock is for one Python
  std::string requires_python;  // ">=3.9"
};

// `text` is plain_text(). The format is told by the content, else by the name; nothing is returned if it is no lock
// file. One that is damaged, or has nothing for Linux on this architecture, is an input fault. No file is opened.
std::optional<LockFile> read_lock_file(const std::string& name, const std::string& text);

// The names to look for in a project's folder, in order.
Strings lock_file_names();

}  // namespace reprobox::locks

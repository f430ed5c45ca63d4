// The tools that a user has installed among their own files, such as pyenv, conda, cargo or a .venv. A clean side that
// lacked them could not run the command at all.
#pragma once

#include <set>

#include "sandbox/base/files.hpp"

namespace reprobox::clean {

// Paths are absolute and free of links. `home` may be empty.
class Installations {
 public:
  Installations(fs::path home, fs::path project) : home_(std::move(home)), project_(std::move(project)) {}

  // Adds the one that a folder of PATH belongs to. False if it only holds loose programs, as ~/bin does.
  bool add_folder_of_programs(const fs::path& folder);
  // Adds the environment of a program that was run, and the installation that a link on PATH leads to.
  void add_program(const fs::path& program, bool is_on_path);

  // Adds a single file, link or folder that both sides need.
  void add(const fs::path& path) { folders_.insert(path); }

  bool holds(const fs::path& path) const;
  // Whether one lies somewhere beneath.
  bool lie_in(const fs::path& folder) const;
  const std::set<fs::path>& folders() const { return folders_; }

 private:
  fs::path installation_of(const fs::path& folder) const;

  fs::path home_;
  fs::path project_;
  std::set<fs::path> folders_;
};

}  // namespace reprobox::clean

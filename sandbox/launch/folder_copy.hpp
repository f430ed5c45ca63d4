// A fresh copy of a command's folder, for Mode::throw_away where namespaces are refused.
//
// The copy of /a/b is PREFIX/a/b. Every other entry of PREFIX and PREFIX/a is a link to the real one, so that a path
// such as ../data can still be read. Taking PREFIX out of a text then gives the paths that the user knows.
#pragma once

#include <map>
#include <string>

#include "sandbox/base/files.hpp"
#include "sandbox/spec/outcome.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

class FolderCopy {
 public:
  // Copies the folder and the mounts, and makes the placements. Throws Unsupported for what a copy cannot do.
  explicit FolderCopy(const Spec& spec);

  // With the folder, TMPDIR and each path in variables and arguments moved to the copy.
  const Spec& spec() const { return spec_; }
  const fs::path& prefix() const { return prefix_; }

  // With the paths in its frames and activity moved back.
  Outcome with_real_paths(const Outcome& outcome) const;

 private:
  void make_room_for(const fs::path& target) const;
  void copy(const fs::path& source, const fs::path& target) const;
  void give_temporary_folder();
  std::string moved(const std::string& text) const;

  TemporaryFolder folder_;
  fs::path prefix_;
  std::map<std::string, std::string> targets_;  // each name of a copied folder, and its path without links
  Spec spec_;
};

}  // namespace reprobox::sandbox

// Reads a git repository with git itself. It writes nothing there, fetches nothing, and runs no program that the
// repository's configuration names.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "images/store/store.hpp"
#include "runner/model/environment.hpp"

namespace reprobox {

class Repository {
 public:
  // A folder that lies in no repository is an input fault.
  explicit Repository(fs::path folder);

  // Where its history is kept, which for a linked work tree or a subfolder is elsewhere.
  const fs::path& git_folder() const { return git_folder_; }

  // The full hash of the commit that a tag, a branch or the like names.
  std::optional<std::string> commit_of(const std::string& revision) const;
  Strings parents_of(const std::string& commit) const;
  std::string title_of(const std::string& commit) const;
  // `tip` and its first parents that `base` does not contain, oldest first.
  Strings first_parents(const std::string& base, const std::string& tip) const;

  // What the commit has beneath the folder, as entries beneath `target`. The contents go into the store.
  Environment files_of(const std::string& commit, const std::string& target, images::Store& store);

  // The output of a command that only reads. Nothing if it fails.
  std::optional<std::string> ask(const Strings& arguments, std::string input = {}) const;

 private:
  std::string output_of(const Strings& arguments, std::string input = {}) const;
  void store_blobs(const Strings& objects, images::Store& store);

  fs::path folder_;
  fs::path git_folder_;
  std::map<std::string, std::string> sha256_of_;  // by git's name for the content
};

}  // namespace reprobox

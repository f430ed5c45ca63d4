// The project's files, as they are now and as a commit had them.
#pragma once

#include <optional>
#include <set>

#include "runner/formats/git/repository.hpp"

namespace reprobox::project {

// One state of the folder.
struct Tree {
  Environment files;  // beneath /work, with git:/work in a checkout
  const images::Store* store = nullptr;
  fs::path folder;     // where a file that git ignores is sought; empty for a commit
  std::string commit;  // empty for the folder as it is

  // `name` starts at the project's folder.
  bool has(const fs::path& name) const;
  std::optional<std::string> text_of(const fs::path& name) const;
  // The files directly in a folder, in order.
  Strings names_in(const fs::path& subfolder) const;
};

class Trees {
 public:
  // Outside a checkout, only the files in `only` are the project's, unless it is empty.
  Trees(fs::path folder, images::Store& store, const Strings& only);

  const Tree& as_it_is() const { return current_; }
  // As `git checkout` would leave the folder: files that git does not track stay.
  Tree at(const std::string& commit);

  bool has_history() const { return repository_.has_value(); }
  std::optional<std::string> commit_of(const std::string& revision) const;
  // The last one on HEAD's line of first parents that was made on or before that day.
  std::optional<std::string> commit_on(const std::string& day) const;
  std::string day_of(const std::string& commit) const;
  bool is_shallow() const;
  // The version in HEAD's nearest tag. Empty if there is none.
  std::string tagged_version() const;

 private:
  Strings names_from_git(const Strings& arguments) const;
  void add_files(const Strings& names);
  void read_checkout();

  fs::path folder_;
  images::Store& store_;
  std::optional<Repository> repository_;
  Tree current_;
  Environment head_;
  Strings untracked_;            // beneath /work
  std::set<DeltaId> left_out_;   // too large to keep, so every trial has them as they are
  std::set<DeltaId> unchanged_;  // since HEAD, though a filter such as LFS may give them other bytes than git's
  std::uint64_t bytes_ = 0;
};

}  // namespace reprobox::project

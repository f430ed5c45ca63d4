// A git checkout, next to what a fresh clone of its HEAD would hold.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "runner/formats/git/repository.hpp"

namespace reprobox::clean {

// Paths are absolute and free of links.
class Checkout {
 public:
  // Nothing unless HEAD has a file in `folder`.
  static std::optional<Checkout> around(const fs::path& folder);

  const fs::path& top() const { return top_; }
  const fs::path& git_folder() const { return repository_.git_folder(); }
  // Whether a clone has something of this name. What lies in .git or a submodule counts.
  bool is_in_clone(const fs::path& path) const;
  // The files of HEAD that may have been edited or removed.
  const std::set<fs::path>& doubtful() const { return doubtful_; }
  // One of those as a clone has it, with its content put into the store. Nothing if it is the same here, or if
  // only a filter program such as Git LFS could say.
  std::optional<Json> original_of(const fs::path& path, images::Store& store) const;

 private:
  explicit Checkout(const fs::path& top) : top_(top), repository_(top) {}
  Strings lines_of(const Strings& arguments) const;

  fs::path top_;
  Repository repository_;
  std::map<fs::path, std::string> modes_;  // as git spells them, of each file and submodule of HEAD
  std::set<fs::path> doubtful_;
};

}  // namespace reprobox::clean

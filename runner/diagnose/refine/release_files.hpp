// The installed files that differ between two images, such as those of two releases of one package.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <set>
#include "images/manager/manager.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox {

class ReleaseFiles {
 public:
  struct File {
    fs::path source;  // in its layer
    bool is_link = false;
    unsigned mode = 0;
  };

  // One file, or all of a package's metadata, whose names hold its version.
  struct Change {
    std::string name;  // as the package knows it: marshmallow/__init__.py
    Strings paths;     // in the root
    bool is_metadata = false;
  };

  // Too many or too large changes are an input fault.
  ReleaseFiles(const images::Image& old_image, const images::Image& new_image);

  const std::vector<Change>& changes() const { return changes_; }
  // The old and the new text of a change, with nothing for a side that lacks the file. Nothing if it is no text.
  std::optional<std::pair<std::optional<std::string>, std::optional<std::string>>> texts_of(const Change& change) const;

  // What a file is to be: as in the new image, as in the old one, or this text.
  struct Choice {
    bool is_new = false;
    std::optional<std::string> text;
  };
  // What to do to the new image to get one choice for each change.
  std::vector<sandbox::Placement> placements(const std::vector<Choice>& choices) const;

 private:
  struct Tree {
    std::map<std::string, File> files;
    std::map<std::string, Strings> compiled;  // by the source that they were made from
    std::set<std::string> folders;
  };
  static Tree read_tree(const Strings& layers, const Strings& other_layers);

  Tree old_;
  Tree new_;
  std::vector<Change> changes_;
};

}  // namespace reprobox

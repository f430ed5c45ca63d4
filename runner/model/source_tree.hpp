// A folder of `files` that came from a git repository. Beside its files, a side has the entry git:/FOLDER. Where both
// sides have that, all that differs in the folder is one delta.
#pragma once

#include <string>

#include "runner/model/environment.hpp"

namespace reprobox {

// After a commit's hash in an answer, it stands for the working tree.
constexpr const char* edited_suffix = "+edits";

struct SourceTree {
  std::string repository;  // a relative path starts at the manifest's folder
  std::string commit;
  bool edited = false;  // it is a working tree, which differs from that commit
  Strings except;       // the paths in the folder that the manifest gives separately
};

REPROBOX_DECLARE_JSON(SourceTree);

// Whether `file` belongs to the tree that `tree` names and `value` describes.
bool is_in_tree(const DeltaId& file, const DeltaId& tree, const SourceTree& value);
// Makes the tree's entry and files in `environment` what they are in `source`. Both have that entry.
void take_tree(const DeltaId& tree, const Environment& source, Environment& environment);

}  // namespace reprobox

#include "runner/model/source_tree.hpp"

#include <algorithm>

#include "sandbox/base/json_keys.hpp"

namespace reprobox {

REPROBOX_JSON_KEYS(SourceTree) {
  keys.required("repository", value.repository);
  keys.required("commit", value.commit);
  keys.optional("edited", value.edited);
  keys.optional("except", value.except);
}

bool is_in_tree(const DeltaId& file, const DeltaId& tree, const SourceTree& value) {
  if (file.kind() != DeltaKind::file) return false;
  const std::string path = file.name() + "/";
  const auto holds_it = [&](const std::string& folder) { return path.starts_with(folder + "/"); };
  return holds_it(tree.name()) && std::ranges::none_of(value.except, holds_it);
}

void take_tree(const DeltaId& tree, const Environment& source, Environment& environment) {
  const SourceTree before = environment.at(tree);
  const SourceTree after = source.at(tree);
  const auto moves = [&](const auto& entry) {
    return is_in_tree(entry.first, tree, before) && is_in_tree(entry.first, tree, after);
  };
  std::erase_if(environment, moves);
  std::ranges::copy_if(source, std::inserter(environment, environment.end()), moves);
  environment[tree] = source.at(tree);
}

}  // namespace reprobox

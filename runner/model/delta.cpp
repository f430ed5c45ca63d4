#include "runner/model/delta.hpp"

#include <algorithm>
#include <set>

#include "runner/model/delta_kinds.hpp"
#include "runner/model/source_tree.hpp"

namespace reprobox {
namespace {

Json effective_value(const DeltaId& id, const SideValues& side) {
  if (const auto entry = side.environment.find(id); entry != side.environment.end()) return entry->second;
  if (id.kind() == DeltaKind::file) return "as the image has it";  // which may or may not be absent
  if (const Setting* setting = find_setting(id)) return setting->default_value;
  const auto variable = side.image_variables.find(id.name());
  return id.kind() == DeltaKind::env && variable != side.image_variables.end() ? Json(variable->second) : Json();
}

// The files of a source tree that both sides have become one delta. Where they do not differ, nor does the tree.
void fold_trees(Deltas& deltas, const Environment& good, const Environment& bad) {
  for (const auto& [path, value] : entries_of(bad, DeltaKind::git)) {
    const DeltaId tree(DeltaKind::git, path);
    if (!good.contains(tree)) continue;
    const SourceTree ours = value;
    const SourceTree theirs = good.at(tree);
    const std::size_t files = std::erase_if(deltas, [&](const Delta& delta) {
      return is_in_tree(delta.id, tree, ours) && is_in_tree(delta.id, tree, theirs);
    });
    std::erase_if(deltas, [&](const Delta& delta) { return delta.id == tree; });
    if (files > 0) deltas.push_back({tree, good.at(tree), value});
  }
  std::erase_if(deltas, [](const Delta& delta) {
    return delta.id.kind() == DeltaKind::git && (delta.good.is_null() || delta.bad.is_null());
  });
}

Json shown_value(const DeltaId& id, const SideValues& side) {
  return side.environment.contains(id) || id.kind() == DeltaKind::env ? effective_value(id, side) : Json();
}

}  // namespace

std::string version_in(const Json& value) { return value_text(value).substr(0, value_text(value).find('=')); }

bool changes_version(const Delta& delta) {
  return delta.id.is_package() && !delta.good.is_null() && !delta.bad.is_null() &&
         version_in(delta.good) != version_in(delta.bad);
}

Deltas diff(const SideValues& good, const SideValues& bad) {
  std::set<DeltaId> ids;
  for (const auto& [id, value] : good.environment) ids.insert(id);
  for (const auto& [id, value] : bad.environment) ids.insert(id);
  Deltas deltas;
  for (const DeltaId& id : ids) {
    if (effective_value(id, good) != effective_value(id, bad)) {
      Delta& delta = deltas.emplace_back(Delta{id, shown_value(id, good), shown_value(id, bad)});
      // A file of the image that one side removes: null would stand for both sides.
      if (delta.good == delta.bad) (good.environment.contains(id) ? delta.bad : delta.good) = {{"default", true}};
    }
  }
  fold_trees(deltas, good.environment, bad.environment);
  return deltas;
}

}  // namespace reprobox

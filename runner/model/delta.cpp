#include "runner/model/delta.hpp"

#include <set>

#include "runner/model/delta_kinds.hpp"

namespace reprobox {
namespace {

Json effective_value(const DeltaId& id, const SideValues& side) {
  if (const auto entry = side.environment.find(id); entry != side.environment.end()) return entry->second;
  if (id.kind() == DeltaKind::file) return "as the image has it";  // which may or may not be absent
  if (const Setting* setting = find_setting(id)) return setting->default_value;
  const auto variable = side.image_variables.find(id.name());
  return id.kind() == DeltaKind::env && variable != side.image_variables.end() ? Json(variable->second) : Json();
}

Json shown_value(const DeltaId& id, const SideValues& side) {
  return side.environment.contains(id) || id.kind() == DeltaKind::env ? effective_value(id, side) : Json();
}

}  // namespace

std::string version_in(const Json& value) { return value_text(value).substr(0, value_text(value).find('=')); }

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
  return deltas;
}

}  // namespace reprobox

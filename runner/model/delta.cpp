#include "runner/model/delta.hpp"

#include <set>

#include "runner/formats/manifest/settings.hpp"

namespace reprobox {
namespace {

Json effective_value(const std::string& id, const SideValues& side) {
  if (const auto entry = side.environment.find(id); entry != side.environment.end()) return entry->second;
  if (kind_of(id) == "file") return "as the image has it";  // which may or may not be absent
  if (const Setting* setting = find_setting(id)) return setting->default_value;
  const auto variable = side.image_variables.find(name_of(id));
  return kind_of(id) == "env" && variable != side.image_variables.end() ? Json(variable->second) : Json();
}

Json shown_value(const std::string& id, const SideValues& side) {
  return side.environment.contains(id) || kind_of(id) == "env" ? effective_value(id, side) : Json();
}

}  // namespace

void to_json(Json& out, const Delta& value) {
  out = {{"id", value.id}, {"good", value.good}, {"bad", value.bad}};
  if (!value.with.empty()) out["with"] = value.with;
  if (value.last_good) out["last_good"] = value.last_good;
  if (value.first_bad) out["first_bad"] = value.first_bad;
  if (!value.skipped.empty()) out["skipped"] = value.skipped;
  if (!value.narrowed.empty()) out["narrowed"] = value.narrowed;
  if (!value.lacks.empty()) out["lacks"] = value.lacks;
  if (value.any_item) out["any_item"] = true;
}

void from_json(const Json& in, Delta& value) {
  const auto& object = in.get_ref<const Json::object_t&>();
  NLOHMANN_JSON_PASTE(REPROBOX_MEMBER_FROM_JSON, id, good, bad, with, last_good, first_bad, skipped, narrowed, lacks,
                      any_item)
}

Deltas diff(const SideValues& good, const SideValues& bad) {
  std::set<std::string> ids;
  for (const auto& [id, value] : good.environment) ids.insert(id);
  for (const auto& [id, value] : bad.environment) ids.insert(id);
  Deltas deltas;
  for (const std::string& id : ids) {
    if (effective_value(id, good) != effective_value(id, bad)) {
      Delta& delta = deltas.emplace_back(Delta{id, shown_value(id, good), shown_value(id, bad)});
      // A file of the image that one side removes: null would stand for both sides.
      if (delta.good == delta.bad) (good.environment.contains(id) ? delta.bad : delta.good) = {{"default", true}};
    }
  }
  return deltas;
}

void take_entry(const std::string& id, const Environment& source, Environment& environment) {
  if (const auto entry = source.find(id); entry != source.end()) {
    environment[id] = entry->second;
  } else {
    environment.erase(id);
  }
}

}  // namespace reprobox

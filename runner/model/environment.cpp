#include "runner/model/environment.hpp"

namespace reprobox {

void to_json(Json& out, const Environment& value) {
  out = Json::object();
  for (const auto& [id, entry] : value) out[id.text()] = entry;
}

void from_json(const Json& in, Environment& value) {
  value.clear();
  for (const auto& [id, entry] : in.get_ref<const Json::object_t&>()) value.emplace(DeltaId(id), entry);
}

std::map<std::string, Json> entries_of(const Environment& environment, DeltaKind kind) {
  std::map<std::string, Json> entries;
  for (auto entry = environment.lower_bound(DeltaId(kind)); entry != environment.end() && entry->first.kind() == kind;
       ++entry) {
    entries.emplace_hint(entries.end(), entry->first.name(), entry->second);
  }
  return entries;
}

void take_entry(const DeltaId& id, const Environment& source, Environment& environment) {
  if (const auto entry = source.find(id); entry != source.end()) {
    environment[id] = entry->second;
  } else {
    environment.erase(id);
  }
}

std::string value_text(const Json& value) { return value.is_string() ? value.get<std::string>() : json_text(value); }

}  // namespace reprobox

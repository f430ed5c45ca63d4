#include "runner/formats/manifest/environment.hpp"

namespace reprobox {

std::string kind_of(std::string_view id) { return std::string(id.substr(0, id.find(':'))); }

std::string name_of(std::string_view id) {
  const std::size_t colon = id.find(':');
  return colon == std::string_view::npos ? "" : std::string(id.substr(colon + 1));
}

std::map<std::string, Json> entries_of(const Environment& environment, std::string_view kind) {
  const std::string prefix = std::string(kind) + ":";
  std::map<std::string, Json> entries;
  for (auto entry = environment.lower_bound(prefix); entry != environment.end() && entry->first.starts_with(prefix);
       ++entry) {
    entries.emplace_hint(entries.end(), name_of(entry->first), entry->second);
  }
  return entries;
}

std::string value_text(const Json& value) { return value.is_string() ? value.get<std::string>() : json_text(value); }

}  // namespace reprobox

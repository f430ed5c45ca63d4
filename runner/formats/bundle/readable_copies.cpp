#include "runner/formats/bundle/readable_copies.hpp"

#include "runner/formats/bundle/layout.hpp"
#include "runner/formats/manifest/reader.hpp"
#include "runner/formats/yaml/parse.hpp"

namespace reprobox {
namespace {

// NOLINTNEXTLINE(misc-no-recursion): yaml::parse limits the depth
Json json_of_node(const yaml::Node& node) {
  if (node.is_null()) return nullptr;
  if (node.is_text()) return node.text;
  Json result = node.is_map() ? Json::object() : Json::array();
  for (const yaml::Node& item : node.items) {
    (node.is_map() ? result[item.key] : result.emplace_back()) = json_of_node(item);
  }
  return result;
}

// Undoes the layout: names each file of a side by its hash again.
void point_at_store(Json& side, const Survey& survey, const std::string& top) {
  for (const char* key : {"os", "packages", "machine"}) {
    if (side.contains(key)) side[key] = parse_json(replace_all(json_text(side[key]), "./local/", "store:"), key);
  }
  if (!side.contains("files")) return;
  for (Json& file : side["files"]) {
    if (!file.contains("from") || file.contains("sha256")) continue;
    const auto held = survey.hashes.find(top + value_text(file["from"]));
    if (held == survey.hashes.end()) continue;
    file["sha256"] = held->second;
    file.erase("from");
  }
}

// Goes by meaning, since another release may spell the same manifest in another way.
bool reads_as(const std::string& text, const Manifest& manifest, const Survey& survey, const std::string& top) {
  if (text.size() > yaml::largest_document) return false;
  Json document = json_of_node(yaml::parse(plain_text(text), bundle_manifest_name));
  point_at_store(document, survey, top);
  if (document.contains("baseline")) point_at_store(document["baseline"], survey, top);
  return read_resolved_manifest(document, bundle_manifest_name) == manifest;
}

bool locks_alike(const std::string& text, const std::optional<images::Lock>& lock) {
  const auto shown = parse_json(text, bundle_lock_name).get<images::Lock>();
  return lock && shown.own == lock->own && shown.baseline == lock->baseline && shown.kernels == lock->kernels;
}

}  // namespace

std::optional<std::string> misleading_copy(const Record& record, const Survey& survey, const std::string& top) {
  const BundleLayout layout = lay_out_bundle(record, /*full=*/false);
  for (const auto& [name, blob] : layout.blobs) {
    const auto held = survey.hashes.find(top + name);
    if (held != survey.hashes.end() && held->second != blob.sha256) return name;
  }
  const auto manifest = survey.documents.find(top + bundle_manifest_name);
  if (manifest != survey.documents.end() && manifest->second != layout.manifest_yaml &&
      !reads_as(manifest->second, record.manifest, survey, top)) {
    return bundle_manifest_name;
  }
  const auto lock = survey.documents.find(top + bundle_lock_name);
  if (lock != survey.documents.end() && !locks_alike(lock->second, record.lock)) return bundle_lock_name;
  return std::nullopt;
}

}  // namespace reprobox

#include "runner/formats/manifest/writer.hpp"

#include <algorithm>

#include "images/build/ecosystems.hpp"
#include "runner/formats/manifest/side_reader.hpp"
#include "runner/model/delta_kinds.hpp"

namespace reprobox {
namespace {

void write_entry(const DeltaId& id, const Json& value, Json& document) {
  const KindRow& row = row_of(id.kind());
  if (id.kind() == DeltaKind::sysctl) {
    document["machine"]["sysctl"][id.name()] = value;
  } else if (row.shape == KindShape::named) {
    document[std::string(row.key)][id.name()] = value;
  } else {
    document[id.kind() == DeltaKind::script && value.is_array() ? "command" : std::string(row.key)] = value;
  }
}

// The keys that turn `base` into `side`.
Json changes_json(const Side& base, const Side& side) {
  Json document = Json::object();
  if (side.request.os != base.request.os) document["os"] = side.request.os;
  if (side.request.arch != base.request.arch) document["arch"] = side.request.arch;
  for (const auto& [manager, specs] : base.request.specs) {
    if (!side.request.specs.contains(manager)) document["packages"][manager] = Json::array();
  }
  for (const auto& [manager, specs] : side.request.specs) {
    const auto before = base.request.specs.find(manager);
    if (before == base.request.specs.end() || before->second != specs) document["packages"][manager] = specs;
  }
  if (side.request.as_of != base.request.as_of) {
    document["packages"]["as_of"] = side.request.as_of.empty() ? Json() : Json(side.request.as_of);
  }
  for (const auto& [id, value] : base.environment) {
    if (!side.environment.contains(id)) write_entry(id, {{"default", true}}, document);
  }
  // Reading a file's entry drops whatever lay beneath its name, so those entries are written again.
  const auto follows_a_written_folder = [&](const DeltaId& id) {
    if (id.kind() != DeltaKind::file || !document.contains("files")) return false;
    for (fs::path path = id.name(); path.has_relative_path(); path = path.parent_path()) {
      if (document["files"].contains(path.native())) return true;
    }
    return false;
  };
  for (const auto& [id, value] : side.environment) {
    const auto before = base.environment.find(id);
    if (before == base.environment.end() || before->second != value || follows_a_written_folder(id)) {
      write_entry(id, value, document);
    }
  }
  return document;
}

}  // namespace

Strings manifest_keys() {
  Strings keys = side_keys();
  keys.insert(keys.begin(), {"reprobox", "name"});
  keys.insert(keys.end(), {"timeout", "expect", "mounts", "network", "baseline"});
  return keys;
}

Json expect_json(const Expect& expect) {
  Json map = Json::object();
  if (expect.signal) map["signal"] = expect.signal;
  if (expect.exit) map["exit"] = expect.exit;
  if (expect.output) map["output"] = expect.output;
  if (expect.timeout) map["timeout"] = expect.timeout;
  if (expect.stdout_differs) map["differs"] = "stdout";
  if (expect.slower) map["slower"] = expect.slower;
  return map;
}

Json manifest_json(const Manifest& manifest) {
  Json document = changes_json({}, manifest.own);
  document["reprobox"] = manifest_format;
  if (!manifest.name.empty()) document["name"] = manifest.name;
  for (const char* always : {"packages", "env"}) document.emplace(always, Json::object());
  if (uses_machine(manifest)) document.emplace("machine", Json::object());
  document["timeout"] = exact_duration(manifest.timeout);
  if (manifest.expect != Expect()) document["expect"] = expect_json(manifest.expect);
  for (const auto& [target, mount] : manifest.mounts) {
    document["mounts"][target] = {{"host", mount.host}, {"write", mount.write}};
  }
  if (manifest.network != Network::none) {
    document["network"] = manifest.network == Network::setup ? Json("setup") : Json(true);
  }
  if (manifest.baseline) document["baseline"] = changes_json(manifest.own, *manifest.baseline);
  return document;
}

std::string manifest_yaml(const Json& document, const yaml::Comments& comments) {
  Strings order = manifest_keys();
  std::ranges::copy(images::manager_names(), std::back_inserter(order));
  order.insert(order.end(), {"text", "from", "sha256", "folder"});
  return yaml::emit(document, order, comments);
}

}  // namespace reprobox

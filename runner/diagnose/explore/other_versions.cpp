#include "runner/diagnose/explore/other_versions.hpp"

#include <algorithm>

#include "images/mix/changes.hpp"
#include "images/mix/versions.hpp"
#include "runner/diagnose/bisect/implicated.hpp"

namespace reprobox::explore {
namespace {

std::string script_and_files(images::Builder& builder, const Environment& environment) {
  std::string text = value_text(environment.at("script"));
  const images::Store& store = builder.context().store;
  for (const auto& [target, file] : entries_of(environment, DeltaKind::file)) {
    if (file.contains("text")) text += value_text(file.at("text"));
    if (!file.contains("sha256") || !store.has_blob(file.at("sha256"))) continue;
    const fs::path blob = store.blob(file.at("sha256"));
    if (fs::file_size(blob) <= 64 * kibibyte) text += read_file(blob);
  }
  return to_lower(text);
}

DeltaIds packages_asked_for(images::Builder& builder, const Origin& origin) {
  DeltaIds ids;
  for (const auto& [manager, specs] : origin.side.request.specs) {
    const images::PackagesByName installed = images::installed_in(origin.pins, manager);
    for (const std::string& spec : specs) {
      // An apt archive serves about one version of each package. Another OS release stands for the others.
      const std::string name = builder.manager(manager).name_in(spec);
      const DeltaId id = package_id(manager, name);
      if (id.kind() != DeltaKind::apt && installed.contains(name) && !holds(ids, id)) ids.push_back(id);
    }
  }
  const std::string text = ids.empty() ? "" : script_and_files(builder, origin.side.environment);
  const auto rank = [&](const DeltaId& id) { return id.name() == "python" ? 1 : contains(text, id.name()) ? 0 : 2; };
  std::ranges::stable_sort(ids, {}, rank);
  return ids;
}

}  // namespace

DeltaIds packages_involved(images::Builder& builder, const Origin& origin, const sandbox::Outcome& outcome) {
  DeltaIds ids;
  for (const std::string& path : paths_in_failure(outcome)) {
    for (const DeltaId& id : ids_of(builder.owners(origin.pins, {path}))) {
      if (!holds(ids, id)) ids.push_back(id);
    }
  }
  return ids.empty() ? packages_asked_for(builder, origin) : ids;
}

Strings spread_around(const Strings& releases, std::size_t place) {
  Strings spread;
  if (place + 1 < releases.size()) spread.push_back(releases.back());
  for (std::size_t distance = 1; distance < releases.size(); distance *= 2) {
    if (place + distance < releases.size()) add_once(spread, releases[place + distance]);
    if (distance <= place) add_once(spread, releases[place - distance]);
  }
  if (place > 0) add_once(spread, releases.front());
  return spread;
}

Changes version_changes(images::Builder& builder, const Origin& origin, const DeltaId& package) {
  const images::PackagesByName installed = images::installed_in(origin.pins, package.manager());
  const auto own = installed.find(package.name());
  if (own == installed.end()) return {};
  const std::string& version = own->second->version;
  const images::Manager& manager = builder.manager(package.manager());

  // The installed version may no longer be published.
  Strings releases = images::releases_of(builder, origin.pins, package.text());
  std::erase_if(releases, [&](const std::string& other) { return manager.compare(other, version) == 0; });
  const auto is_older = [&](const std::string& other) { return manager.compare(other, version) < 0; };
  const auto place = std::ranges::count_if(releases, is_older);
  releases.insert(releases.begin() + place, version);

  Changes changes;
  for (const std::string& other : spread_around(releases, place)) {
    changes.push_back(
        {.name = package.name() + " " + other, .topic = "versions", .package = package, .version = other});
  }
  return changes;
}

}  // namespace reprobox::explore

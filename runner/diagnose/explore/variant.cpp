#include "runner/diagnose/explore/variant.hpp"

#include <algorithm>

#include "images/mix/changes.hpp"
#include "images/mix/versions.hpp"

namespace reprobox::explore {
namespace {

Strings installs_of(const Changes& changes) {
  Strings names;
  for (const Change& change : changes) names.insert(names.end(), change.installs.begin(), change.installs.end());
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

// The ids of the packages that came, went or moved.
DeltaIds moved_packages(const images::Pins& before, const images::Pins& after) {
  DeltaIds ids;
  for (const std::string& manager : images::manager_names()) {
    for (const images::Change& change : images::changes_between(before, after, manager)) {
      ids.push_back(package_id(manager, change.name));
    }
  }
  return ids;
}

const images::Package* package_in(const images::Pins& pins, const DeltaId& id) {
  const images::PackagesByName installed = images::installed_in(pins, id.manager());
  const auto found = installed.find(id.name());
  return found == installed.end() ? nullptr : found->second;
}

Json installed_version(const images::Pins& pins, const DeltaId& id) {
  const images::Package* package = package_in(pins, id);
  return package == nullptr ? Json() : Json(package->version);
}

// Another release has other versions of everything, so apt's packages are asked for by name alone.
images::Request request_on(images::Builder& builder, const Origin& origin, const Change& change) {
  images::Request request = origin.side.request;
  request.os = builder.read_os(change.os, [](const fs::path& name) -> fs::path {
    throw Error(Fault::input, fmt::format("a catalogue cannot name the file {}", name.native()));
  });
  for (std::string& spec : request.specs["apt"]) spec = spec.substr(0, spec.find('='));
  std::ranges::copy(change.installs, std::back_inserter(request.specs["apt"]));
  std::erase_if(request.specs, [](const auto& entry) { return entry.second.empty(); });
  return request;
}

}  // namespace

Environment environment_with(const Origin& origin, const Changes& changes) {
  Environment environment = origin.side.environment;
  for (const Change& change : changes) {
    for (const DeltaId& id : change.ids) take_entry(id, change.values, environment);
  }
  return environment;
}

bool changes_packages(const Changes& changes) {
  return std::ranges::any_of(
      changes, [](const Change& change) { return !change.installs.empty() || !change.os.empty() || change.package; });
}

images::Pins pins_with(images::Builder& builder, const Origin& origin, const Changes& changes) {
  if (!changes_packages(changes)) return origin.pins;
  const Change& first = changes.front();
  if (!first.os.empty()) return builder.resolve(request_on(builder, origin, first));
  if (first.package) {
    return images::with_version(builder, origin.pins, first.package->text(), first.version, origin.side.request);
  }
  return images::with_packages(builder, origin.pins, "apt", installs_of(changes));
}

Side side_with(images::Builder& builder, const Origin& origin, const Changes& changes, const images::Pins& pins) {
  Side side{origin.side.request, environment_with(origin, changes)};
  if (!changes.front().os.empty()) return {request_on(builder, origin, changes.front()), side.environment};
  for (const std::string& name : installs_of(changes)) side.request.specs["apt"].push_back(name);
  if (!changes.front().package) return side;
  for (const DeltaId& id : moved_packages(origin.pins, pins)) {
    const images::Manager& manager = builder.manager(id.manager());
    Strings& specs = side.request.specs[id.manager()];
    const auto names_it = [&](const std::string& spec) { return manager.name_in(spec) == id.name(); };
    const bool is_named = std::erase_if(specs, names_it) > 0 || id == changes.front().package;
    const images::Package* package = package_in(pins, id);
    if (is_named && package != nullptr) specs.push_back(manager.spec_of(*package));
  }
  std::erase_if(side.request.specs, [](const auto& entry) { return entry.second.empty(); });
  return side;
}

Deltas deltas_of(const Origin& origin, const Changes& changes, const images::Pins& pins) {
  const Environment environment = environment_with(origin, changes);
  Deltas deltas = diff({origin.side.environment, origin.image_variables}, {environment, origin.image_variables});
  if (!changes.front().os.empty()) {
    deltas.push_back({"os", origin.pins.os, pins.os});
    return deltas;
  }
  DeltaIds ids;
  for (const std::string& name : installs_of(changes)) {
    const DeltaId renamed(DeltaKind::apt, name + "t64");
    ids.push_back(package_in(pins, renamed) != nullptr ? renamed : DeltaId(DeltaKind::apt, name));
  }
  if (changes.front().package) ids.push_back(*changes.front().package);
  for (const DeltaId& id : ids) deltas.push_back({id, installed_version(origin.pins, id), installed_version(pins, id)});
  for (const DeltaId& id : ids.empty() ? DeltaIds() : moved_packages(origin.pins, pins)) {
    if (std::ranges::count(ids, id) == 0) deltas.back().with.push_back(id);
  }
  return deltas;
}

}  // namespace reprobox::explore

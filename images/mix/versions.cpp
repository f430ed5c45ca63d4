#include "images/mix/versions.hpp"

#include <algorithm>

#include "images/build/ecosystems.hpp"
#include "images/mix/build_tools.hpp"
#include "images/mix/changes.hpp"
#include "images/mix/resolve_again.hpp"
#include "images/mix/smallest_move.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images {
namespace {

// The lines that say where packages come from. The other options tie versions down, or would leave dependencies out.
Strings sources_in(const Request& request, const std::string& manager) {
  const auto specs = request.specs.find(manager);
  if (specs == request.specs.end()) return {};
  const Strings& options = ecosystem_named(manager).source_options;
  Strings sources = specs->second;
  std::erase_if(sources, [&](const std::string& line) {
    return std::ranges::count(options, line.substr(0, line.find(' '))) == 0;
  });
  return sources;
}

// Changes the tool in the source package's own set, and in the sets of those tools that are built themselves.
Package built_with(Builder& builder, const Pins& pins, const std::string& manager, const Strings& sources,
                   Package source, const Package& wanted) {
  Packages tools = build_tools(source);
  if (tools.empty()) return source;
  for (Package& tool : tools) tool = built_with(builder, pins, manager, sources, tool, wanted);
  source.details["build_with"] = tools;
  const Package* present = find_package(tools, wanted.name);
  if (present == nullptr || present->version == wanted.version) return source;
  return resolve_build_tool(builder, pins, manager, sources, source, wanted);
}

}  // namespace

PackageId read_package_id(const std::string& id) {
  const std::size_t colon = id.find(':');
  if (colon == std::string::npos) throw Error(Fault::input, id + " does not name a package");
  return {id.substr(0, colon), id.substr(colon + 1)};
}

Strings releases_of(Builder& builder, const Pins& pins, const std::string& id) {
  const auto [manager, name] = read_package_id(id);
  return builder.manager(manager).releases(name, builder.beneath(manager, pins));
}

Strings releases_between(Builder& builder, const Pins& pins, const std::string& id, const std::string& from,
                         const std::string& to) {
  const Manager& manager = builder.manager(read_package_id(id).manager);
  std::string oldest = from.substr(0, from.find('='));
  std::string newest = to.substr(0, to.find('='));
  const int order = manager.compare(oldest, newest);
  if (order == 0) return {};
  if (order > 0) std::swap(oldest, newest);
  Strings releases = releases_of(builder, pins, id);
  std::erase_if(releases, [&](const std::string& version) {
    return manager.compare(version, oldest) <= 0 || manager.compare(version, newest) >= 0;
  });
  if (order > 0) std::reverse(releases.begin(), releases.end());
  return releases;
}

Pins with_version(Builder& builder, const Pins& pins, const std::string& id, const std::string& version,
                  const Request& request) {
  return with_release(builder, pins, id, version, request, {});
}

Pins with_release(Builder& builder, const Pins& pins, const std::string& id, const std::string& version,
                  const Request& request, const Reach& reach) {
  const auto [manager, name] = read_package_id(id);
  const Strings sources = sources_in(request, manager);
  const Package wanted{.name = name, .version = version};
  Pins moved = pins;
  if (reach.installed) {
    const PackagesByName installed = installed_in(pins, manager);
    Package from_same_place = wanted;
    if (const auto found = installed.find(name); found != installed.end())
      from_same_place.details = found->second->details;
    Strings specs = sources;
    specs.push_back(builder.manager(manager).spec_of(from_same_place));
    moved = with_packages(builder, pins, manager, specs, reach.limits);
  }
  if (reach.builds.empty()) return moved;
  Packages packages = packages_of(moved, manager);
  for (Package& source : packages) {
    if (std::ranges::count(reach.builds, source.name) == 0) continue;
    try {
      source = built_with(builder, moved, manager, sources, source, wanted);
    } catch (const Error& error) {
      if (!reach.installed || error.fault() != Fault::environment) throw;
    }
  }
  set_packages(moved, manager, std::move(packages));
  return moved;
}

Pins with_packages(Builder& builder, const Pins& pins, const std::string& manager, const Strings& specs,
                   const Strings& limits) {
  Pins moved = smallest_move(builder, pins, manager, specs, limits);
  const Strings names = manager_names();
  for (auto name = std::find(names.begin(), names.end(), manager) + 1; name != names.end(); ++name) {
    if (packages_of(pins, *name).empty() || all_fit(builder.manager(*name), pins, moved)) continue;
    Strings same;
    for (const Package& later : packages_of(pins, *name)) same.push_back(version_spec(builder.manager(*name), later));
    set_packages(moved, *name, resolve_on(builder, moved, *name, same));
  }
  return moved;
}

}  // namespace reprobox::images

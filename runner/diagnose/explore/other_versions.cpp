#include "runner/diagnose/explore/other_versions.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "images/mix/changes.hpp"
#include "images/mix/versions.hpp"
#include "runner/diagnose/evidence/backtrace.hpp"

namespace reprobox::explore {
namespace {

constexpr std::size_t most_paths = 40;

// Innermost first: frames come in that order, and a Python traceback in the other.
Strings paths_in_failure(const sandbox::Outcome& outcome) {
  Strings paths = evidence::telling_modules(outcome.frames);
  static const RE2 path(R"(((?:/[\w.+@-]+){3,}))", RE2::Latin1);
  const std::string tail = outcome.kind == sandbox::Kind::pass ? "" : last_lines(outcome.err, 60);
  Strings named;
  re2::StringPiece rest(tail);
  for (std::string found; RE2::FindAndConsume(&rest, path, &found);) named.push_back(found);
  std::for_each(named.rbegin(), named.rend(), [&](const std::string& found) { add_once(paths, found); });
  paths.resize(std::min(paths.size(), most_paths));
  return paths;
}

std::string script_and_files(images::Builder& builder, const Environment& environment) {
  std::string text = value_text(environment.at("script"));
  const images::Store& store = builder.context().store;
  for (const auto& [target, file] : entries_of(environment, "file")) {
    if (file.contains("text")) text += value_text(file.at("text"));
    if (!file.contains("sha256") || !store.has_blob(file.at("sha256"))) continue;
    const fs::path blob = store.blob(file.at("sha256"));
    if (fs::file_size(blob) <= 64 * kibibyte) text += read_file(blob);
  }
  return to_lower(text);
}

Strings packages_asked_for(images::Builder& builder, const Origin& origin) {
  Strings ids;
  for (const auto& [manager, specs] : origin.side.request.specs) {
    const images::PackagesByName installed = images::installed_in(origin.pins, manager);
    for (const std::string& spec : specs) {
      // An apt archive serves about one version of each package. Another OS release stands for the others.
      const std::string name = builder.manager(manager).name_in(spec);
      if (manager != "apt" && installed.contains(name)) add_once(ids, manager + ":" + name);
    }
  }
  const std::string text = ids.empty() ? "" : script_and_files(builder, origin.side.environment);
  const auto rank = [&](const std::string& id) {
    return name_of(id) == "python" ? 1 : contains(text, name_of(id)) ? 0 : 2;
  };
  std::ranges::stable_sort(ids, {}, rank);
  return ids;
}

}  // namespace

Strings packages_involved(images::Builder& builder, const Origin& origin, const sandbox::Outcome& outcome) {
  Strings ids;
  for (const std::string& path : paths_in_failure(outcome)) {
    for (const std::string& id : builder.owners(origin.pins, {path})) add_once(ids, id);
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

Changes version_changes(images::Builder& builder, const Origin& origin, const std::string& package) {
  const images::PackagesByName installed = images::installed_in(origin.pins, kind_of(package));
  const auto own = installed.find(name_of(package));
  if (own == installed.end()) return {};
  const std::string& version = own->second->version;
  const images::Manager& manager = builder.manager(kind_of(package));

  // The installed version may no longer be published.
  Strings releases = images::releases_of(builder, origin.pins, package);
  std::erase_if(releases, [&](const std::string& other) { return manager.compare(other, version) == 0; });
  const auto is_older = [&](const std::string& other) { return manager.compare(other, version) < 0; };
  const auto place = std::ranges::count_if(releases, is_older);
  releases.insert(releases.begin() + place, version);

  Changes changes;
  for (const std::string& other : spread_around(releases, place)) {
    changes.push_back(
        {.name = name_of(package) + " " + other, .topic = "versions", .package = package, .version = other});
  }
  return changes;
}

}  // namespace reprobox::explore

#include "images/mix/build_tools.hpp"

#include <algorithm>

#include "images/mix/dependencies.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images {
namespace {

using PackageMap = std::map<std::string, Package>;

Strings names_needed_by(const Manager& manager, const Package& package) {
  Strings names;
  for (const Strings& clause : manager.unmet(package, {})) names.insert(names.end(), clause.begin(), clause.end());
  return names;
}

// A stand-in that depends on what the source package is built with.
Package as_user_of_tools(const Package& source) { return {.name = source.name, .depends = build_needs(source)}; }

// The tools that no other tool explains count too, since a lock need not say what the source package asks for.
Strings first_tools(const Manager& manager, const Package& source) {
  const Packages tools = build_tools(source);
  Strings names;
  for (const Package& tool : tools) names.push_back(tool.name);
  for (const Package& tool : tools) {
    for (const std::string& needed : names_needed_by(manager, tool)) std::erase(names, needed);
  }
  for (const std::string& needed : names_needed_by(manager, as_user_of_tools(source))) add_once(names, needed);
  return names;
}

// Those of `available` that the names lead to, sorted.
Packages needed_from(const Manager& manager, const PackageMap& available, Strings names) {
  PackageMap needed;
  while (!names.empty()) {
    const auto found = available.find(names.back());
    names.pop_back();
    if (found == available.end() || !needed.insert(*found).second) continue;
    for (std::string& name : names_needed_by(manager, found->second)) names.push_back(std::move(name));
  }
  Packages packages;
  for (auto& [name, package] : needed) packages.push_back(std::move(package));
  return packages;
}

bool same_build(const Package& one, const Package& other) {
  const Packages tools = build_tools(one);
  const Packages other_tools = build_tools(other);
  return one.sha256 == other.sha256 &&
         std::equal(tools.begin(), tools.end(), other_tools.begin(), other_tools.end(), same_build);
}

void expect_installable(const Manager& manager, const Package& source, const Packages& tools) {
  PackagesByName installed;
  for (const Package& tool : tools) installed[tool.name] = &tool;
  for (const Package& tool : tools) {
    const std::vector<Strings> breaks = manager.unmet(tool, installed);
    if (breaks.empty()) continue;
    throw Error(Fault::environment,
                fmt::format("{} {}, which builds {}, cannot be installed with {} as this mix has it", tool.name,
                            tool.version, source.name, listed(breaks.front(), "or")));
  }
}

}  // namespace

const Package* find_package(const Packages& packages, std::string_view name) {
  const auto found = std::ranges::find(packages, name, &Package::name);
  return found == packages.end() ? nullptr : &*found;
}

bool allows_tool(const Manager& manager, const Package& source, const Package& tool) {
  const std::vector<Strings> unmet = manager.unmet(as_user_of_tools(source), {{tool.name, &tool}});
  return std::ranges::count(unmet, Strings{tool.name}) == 0;
}

BuildTools::BuildTools(const Manager& manager, const Packages& good, const Packages& bad)
    : manager_(manager), good_(good), bad_(bad) {
  for (const Package& package : good) {
    if (build_tools(package).empty()) continue;
    if (const Package* other = find_package(bad, package.name)) compare(package, *other, package.name);
  }
}

bool BuildTools::follows(const std::string& tool, const Package& good, const Package& bad) const {
  const auto allowed = [&](const Package& owner, const Package& other) {
    const Packages tools = build_tools(owner);
    const Package* release = find_package(tools, tool);
    return release != nullptr && (owner.sha256 == other.sha256 || allows_tool(manager_, other, *release));
  };
  return !allowed(good, bad) || !allowed(bad, good);
}

void BuildTools::compare(const Package& good, const Package& bad, const std::string& built) {
  const Packages bad_tools = build_tools(bad);
  if (bad_tools.empty() || build_tools(good).empty()) return;
  for (const Package& tool : build_tools(good)) {
    const Package* other = find_package(bad_tools, tool.name);
    if (other == nullptr) continue;
    compare(tool, *other, built);
    if (tool.sha256 == other->sha256 || follows(tool.name, good, bad)) continue;
    add_once(changes_.try_emplace(tool.name, ToolChange{tool, *other, {}}).first->second.builds, built);
  }
  add_needs(good, bad);
}

// What one change needs by way of tools that only one side has, it needs itself.
void BuildTools::add_needs(const Package& good, const Package& bad) {
  const Pins before{.packages = {{manager_.name(), build_tools(good)}}};
  const Pins after{.packages = {{manager_.name(), build_tools(bad)}}};
  const std::vector<Change> changes = changes_between(before, after, manager_.name());
  const std::vector<Group> groups = smallest_groups(Dependencies(manager_, before, after).needs(changes));
  const auto names_in = [&](const Group& group) {
    std::set<std::string> names;
    for (const std::size_t member : group.members) {
      const Change& change = changes[member];
      if (change.good.top == nullptr || change.bad.top == nullptr) continue;
      names.insert(follows(change.name, good, bad) ? good.name : change.name);
    }
    return names;
  };
  for (const Group& group : groups) {
    std::set<std::string> needed = names_in(group);
    for (const std::size_t other : group.needs) needed.merge(names_in(groups[other]));
    for (const std::string& name : names_in(group)) needs_[name].insert(needed.begin(), needed.end());
  }
}

Package BuildTools::mixed(const Package& good, const Package& bad, bool is_bad,
                          const std::set<std::string>& changed) const {
  const Packages good_tools = build_tools(good);
  const Packages bad_tools = build_tools(bad);
  if (good_tools.empty() || bad_tools.empty()) return is_bad ? bad : good;

  PackageMap available;
  bool all_good = true;
  bool all_bad = true;
  for (const Package& tool : bad_tools) available[tool.name] = tool;
  for (const Package& tool : good_tools) {
    const Package* other = find_package(bad_tools, tool.name);
    const bool takes_bad = follows(tool.name, good, bad) ? is_bad : changed.contains(tool.name);
    available[tool.name] = other == nullptr ? tool : mixed(tool, *other, takes_bad, changed);
    all_good = all_good && (other == nullptr || same_build(available[tool.name], tool));
    all_bad = all_bad && (other == nullptr || same_build(available[tool.name], *other));
  }
  const bool same_source = good.sha256 == bad.sha256;
  if (all_good && (same_source || !is_bad)) return good;
  if (all_bad && (same_source || is_bad)) return bad;

  // What a backend asks for once it runs depends on its release, so the same source gets what it did on both sides.
  Package source = is_bad ? bad : good;
  Strings names = first_tools(manager_, source);
  for (const std::string& name : same_source ? first_tools(manager_, is_bad ? good : bad) : Strings{})
    add_once(names, name);
  const Packages tools = needed_from(manager_, available, names);
  expect_installable(manager_, source, tools);
  source.details["build_with"] = tools;
  return source;
}

void BuildTools::mix(const std::set<std::string>& changed, Packages& packages) const {
  if (changes_.empty()) return;
  for (Package& package : packages) {
    if (build_tools(package).empty()) continue;
    const Package* good = find_package(good_, package.name);
    const Package* bad = find_package(bad_, package.name);
    if (good != nullptr && bad != nullptr) package = mixed(*good, *bad, package.sha256 != good->sha256, changed);
  }
}

void complete_unbuilt(const Manager& manager, const Packages& other, Packages& pins) {
  Strings needed;
  for (Package& package : pins) {
    if (!is_unbuilt(package)) continue;
    const auto built = std::ranges::find_if(other, [&](const Package& same) {
      return same.sha256 == package.sha256 && !is_unbuilt(same) &&
             same.details.value("backend", Json()) == package.details.value("backend", Json());
    });
    if (built == other.end()) continue;
    package.name = built->name;
    package.version = built->version;
    package.depends = built->depends;
    package.details.erase(unbuilt_key);
    if (built->details.contains("beneath")) package.details["beneath"] = built->details["beneath"];
    needed.push_back(package.name);
  }
  if (needed.empty()) return;
  PackageMap available;
  for (const Package& package : other) available[package.name] = package;
  for (const Package& package : pins) available[package.name] = package;
  for (const Package& package : pins) needed.push_back(package.name);
  pins = needed_from(manager, available, needed);
}

}  // namespace reprobox::images

#include "runner/diagnose/explore/changes.hpp"

#include <algorithm>

#include "images/mix/changes.hpp"
#include "runner/formats/manifest/reader.hpp"
#include "runner/model/wording.hpp"

namespace reprobox::explore {
namespace {

// Since the move to a 64-bit time_t, many libraries have a suffix and provide their old name.
bool has_apt_package(const images::Pins& pins, const std::string& name) {
  const images::PackagesByName installed = images::installed_in(pins, "apt");
  return installed.contains(name) || installed.contains(name + "t64");
}

Change change_to(const Origin& origin, const Environment& environment) {
  Change change;
  const Variables& variables = origin.image_variables;
  for (const Delta& delta : diff({origin.side.environment, variables}, {environment, variables})) {
    change.ids.push_back(delta.id);
    take_entry(delta.id, environment, change.values);
  }
  return change;
}

void preload_first(const std::string& library, Environment& environment) {
  Json& value = environment["env:LD_PRELOAD"];
  Strings items = value.is_null() ? Strings() : split(value_text(value), ": ");
  const auto is_it = [&](const std::string& item) { return fs::path(item).filename() == library; };
  if (std::ranges::any_of(items, is_it)) return;
  items.insert(items.begin(), library);
  value = join(items, ":");
}

Change change_of(const Origin& origin, const Entry& entry, std::size_t seed = 0) {
  Side side = origin.side;
  lay_over(entry.change, side);
  for (const std::string& name : entry.seeds) side.environment[DeltaId(DeltaKind::env, name)] = std::to_string(seed);
  if (!entry.preload.empty()) preload_first(entry.preload, side.environment);
  Change change = change_to(origin, side.environment);
  change.name = entry.name;
  change.topic = entry.topic;
  if (side.request.os != origin.side.request.os) change.os = side.request.os;
  std::ranges::copy_if(entry.needs, std::back_inserter(change.installs),
                       [&](const std::string& name) { return !has_apt_package(origin.pins, name); });
  return change;
}

// A move into a virtual machine would change far more than the entry says.
bool fits_side(const Origin& origin, const Entry& entry) {
  if (!origin.in_vm && entry.change.find("machine") != nullptr) return false;
  return entry.arch.empty() || entry.arch == origin.pins.arch;
}

bool stands_alone(const Change& change) { return !change.os.empty() || change.package || holds(change.ids, "cpu"); }

bool conflict(const Change& one, const Change& other) {
  return stands_alone(one) || stands_alone(other) || std::ranges::find_first_of(one.ids, other.ids) != one.ids.end();
}

}  // namespace

Changes changes_for(const Origin& origin, const Catalogue& catalogue, Goal goal) {
  Changes changes;
  const auto add = [&](Change change) {
    const auto does_the_same = [&](const Change& other) {
      return std::tie(change.ids, change.values, change.installs, change.os) ==
             std::tie(other.ids, other.values, other.installs, other.os);
    };
    if (!does_the_same({}) && std::ranges::none_of(changes, does_the_same)) changes.push_back(std::move(change));
  };
  if (goal == Goal::pass) {
    const Environment defaults = good_side({.own = origin.side}).environment;
    for (const DeltaId& id : change_to(origin, defaults).ids) {
      add({.name = subject_of(id) + " at its default", .topic = "own", .ids = {id}});
    }
  }
  for (const Entry& entry : catalogue) {
    const bool suits = entry.seeks.value_or(goal) == goal && entry.seeds.empty() && fits_side(origin, entry);
    if (suits) add(change_of(origin, entry));
  }
  return changes;
}

Changes steadying_changes(const Origin& origin, const Catalogue& catalogue) {
  Changes changes;
  for (const Entry& entry : catalogue) {
    if (entry.steadies && entry.seeds.empty() && fits_side(origin, entry)) changes.push_back(change_of(origin, entry));
  }
  std::erase_if(changes, [](const Change& change) { return change.ids.empty(); });
  return changes;
}

Changes seeding_changes(const Origin& origin, const Catalogue& catalogue, std::size_t seed) {
  Changes changes;
  for (const Entry& entry : catalogue) {
    if (!entry.seeds.empty() && fits_side(origin, entry)) changes.push_back(change_of(origin, entry, seed));
  }
  return changes;
}

std::vector<Changes> compatible_groups(const Changes& changes) {
  std::vector<Changes> groups;
  for (const Change& change : changes) {
    const auto group = std::ranges::find_if(groups, [&](const Changes& members) {
      return std::ranges::none_of(members, [&](const Change& member) { return conflict(member, change); });
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(change);
  }
  return groups;
}

}  // namespace reprobox::explore

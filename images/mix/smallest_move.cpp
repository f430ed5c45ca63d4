#include "images/mix/smallest_move.hpp"

#include <algorithm>

#include "images/mix/dependencies.hpp"
#include "images/mix/resolve_again.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images {
namespace {

// Each costs a run of the client.
constexpr int most_attempts_to_hold_back = 8;

// For each name, the packages that depend on it.
using Users = std::map<std::string, std::set<std::string>>;

Users users_in(const Manager& manager, const PackagesByName& installed) {
  Users users;
  for (const auto& [name, package] : installed) {
    for (const Strings& clause : manager.unmet(*package, {})) {
      for (const std::string& used : clause) users[used].insert(name);
    }
  }
  return users;
}

// Directly or through others.
std::set<std::string> all_users_of(const std::string& name, Users users) {
  std::set<std::string> found;
  for (Strings open{name}; !open.empty();) {
    const std::string used = std::move(open.back());
    open.pop_back();
    for (const std::string& user : users[used]) {
      if (found.insert(user).second) open.push_back(user);
    }
  }
  return found;
}

// Finds a way to meet some specs by asking the client with looser and looser pins for everything else.
class SmallestMove {
 public:
  SmallestMove(Builder& builder, const Pins& pins, const std::string& manager, Strings specs, Strings limits)
      : builder_(builder),
        pins_(pins),
        name_(manager),
        manager_(builder.manager(manager)),
        installed_(installed_in(pins, manager)),
        users_(users_in(manager_, installed_)),
        specs_(std::move(specs)),
        limits_(std::move(limits)) {
    for (const std::string& spec : specs_) targets_.insert(manager_.name_in(spec));
    targets_.erase("");
  }

  Pins find() const {
    Strings builds = specs_;
    std::set<std::string> everything;
    for (const Package& package : others()) {
      builds.push_back(manager_.spec_of(package));
      everything.insert(package.name);
    }
    for (const Strings& specs : {builds, holding(everything)}) {
      if (auto moved = attempt(specs)) return std::move(*moved);
    }
    return with_fewest_moved();
  }

 private:
  Packages others() const {
    Packages packages = packages_of(pins_, name_);
    std::erase_if(packages, [&](const Package& package) { return targets_.contains(package.name); });
    return packages;
  }

  std::size_t count_users(const std::string& name) const { return users_.contains(name) ? users_.at(name).size() : 0; }

  // Says which package is still there and no longer uses a target, if any.
  std::optional<std::string> desertion(const Pins& moved) const {
    const PackagesByName installed = installed_in(moved, name_);
    const Users users = users_in(manager_, installed);
    for (const std::string& target : targets_) {
      if (!installed_.contains(target)) continue;
      const std::set<std::string> still = all_users_of(target, users);
      for (const std::string& user : all_users_of(target, users_)) {
        if (user == target || !installed.contains(user) || still.contains(user)) continue;
        return fmt::format("with that version, {} would no longer use {}", user, target);
      }
    }
    return std::nullopt;
  }

  std::optional<Pins> attempt(const Strings& specs) const {
    std::optional<Packages> packages = try_resolve_on(builder_, pins_, name_, specs, "", packages_of(pins_, name_));
    if (!packages) return std::nullopt;
    Pins moved = trimmed(std::move(*packages));
    if (desertion(moved)) return std::nullopt;
    return moved;
  }

  // These keep their versions. The others may move, and go once nothing needs them.
  Strings holding(const std::set<std::string>& held) const {
    Strings specs = specs_;
    for (const std::string& limit : limits_) {
      const std::string name = manager_.name_in(limit);
      if (installed_.contains(name) && !held.contains(name)) specs.push_back(limit);
    }
    for (const Package& package : others()) {
      if (held.contains(package.name)) {
        specs.push_back(version_spec(manager_, package));
      } else if (count_users(package.name) == 0) {
        specs.push_back(package.name);
      }
    }
    return specs;
  }

  // Lets everything move, then holds back what it can, the most used first.
  Pins with_fewest_moved() const {
    std::set<std::string> held;
    std::set<std::string> tried = targets_;
    Pins best = trimmed(resolve_on(builder_, pins_, name_, holding(held), "", packages_of(pins_, name_)));
    if (const auto reason = desertion(best)) throw Error(Fault::environment, *reason);
    for (int count = 0; count < most_attempts_to_hold_back; ++count) {
      std::optional<std::string> next;
      for (const Change& change : changes_between(pins_, best, name_)) {
        if (change.good.top == nullptr || !change.changes_version() || tried.contains(change.name)) continue;
        if (!next || count_users(change.name) > count_users(*next)) next = change.name;
      }
      if (!next) break;
      tried.insert(*next);
      held.insert(*next);
      if (auto moved = attempt(holding(held))) {
        best = std::move(*moved);
      } else {
        held.erase(*next);
      }
    }
    return best;
  }

  // Takes from the client's answer only the changes that the targets need.
  Pins trimmed(Packages packages) const {
    Pins answer = pins_;
    set_packages(answer, name_, std::move(packages));
    const std::vector<Change> changes = changes_between(pins_, answer, name_);
    const Dependencies dependencies(manager_, pins_, answer);
    const std::vector<Group> groups = smallest_groups(dependencies.needs(changes));
    std::vector<const Change*> needed;
    const auto is_target = [&](std::size_t member) { return targets_.contains(changes[member].name); };
    const auto take = [&](const Group& group) {
      for (const std::size_t member : group.members) needed.push_back(&changes[member]);
    };
    for (const Group& group : groups) {
      if (std::none_of(group.members.begin(), group.members.end(), is_target)) continue;
      take(group);
      for (const std::size_t other : group.needs) take(groups[other]);
    }
    Pins pins = pins_;
    apply_changes(needed, name_, pins);
    // A name that is not there afterwards is provided by some other package.
    const PackagesByName installed = installed_in(pins, name_);
    const auto is_there = [&](const std::string& name) { return installed.contains(name); };
    return std::all_of(targets_.begin(), targets_.end(), is_there) && !dependencies.breakage(pins) ? pins : answer;
  }

  Builder& builder_;
  const Pins& pins_;
  std::string name_;
  const Manager& manager_;
  PackagesByName installed_;
  Users users_;
  Strings specs_;
  Strings limits_;
  std::set<std::string> targets_;
};

}  // namespace

Pins smallest_move(Builder& builder, const Pins& pins, const std::string& manager, const Strings& specs,
                   const Strings& limits) {
  return SmallestMove(builder, pins, manager, specs, limits).find();
}

}  // namespace reprobox::images

#include "images/mix/dependencies.hpp"

#include <algorithm>
#include <numeric>

#include "sandbox/base/error.hpp"

namespace reprobox::images {

// Looks at one package at a time: makes a change that it could mind, and sees which other change mends the break.
class Dependencies::Probe {
 public:
  Probe(const Dependencies& sides, const std::vector<Change>& changes)
      : sides_(sides), changes_(changes), installed_(sides.good_), made_(changes.size()), edges_(changes.size()) {
    for (std::size_t index = 0; index < changes.size(); ++index) index_of_[changes[index].name] = index;
  }

  Edges find_edges() {
    for (const auto& [name, package] : sides_.good_) try_neighbours(*package, sides_.good_, sides_.bad_);
    for (std::size_t index = 0; index < changes_.size(); ++index) {
      const Package* package = changes_[index].bad.installed();
      if (package == nullptr) continue;
      const Indices made = make_and_mend(index, *package);
      try_neighbours(*package, sides_.bad_, sides_.good_);
      for (const std::size_t change : made) set(change, false);
    }
    for (std::size_t index = 0; index < changes_.size(); ++index) tie_split_packages(index);
    return std::move(edges_);
  }

 private:
  // A release may move its files into a new package of a like name, on which it then depends. Beside the old release,
  // that one would be overwritten, and no metadata says so.
  void tie_split_packages(std::size_t index) {
    const Change& whole = changes_[index];
    if (!whole.swaps_version()) return;
    for (const std::size_t other : edges_[index]) {
      const Change& part = changes_[other];
      if (part.good.installed() != nullptr || part.bad.installed() == nullptr) continue;
      const bool is_named_alike = contains(part.name, whole.name) || contains(whole.name, part.name);
      if (is_named_alike && part.bad.installed()->version == whole.bad.installed()->version)
        edges_[other].insert(index);
    }
  }

  void set(std::size_t index, bool made) {
    made_[index] = made;
    const Change& change = changes_[index];
    if (const Package* package = (made ? change.bad : change.good).installed()) {
      installed_[change.name] = package;
    } else {
      installed_.erase(change.name);
    }
  }

  // A package that has been replaced or removed minds nothing.
  std::vector<Strings> broken(const Package& package) const {
    const auto found = installed_.find(package.name);
    if (found == installed_.end() || found->second != &package) return {};
    return sides_.newly_unmet(package, installed_);
  }

  Indices changes_to(const Strings& names) const {
    Indices found;
    for (const std::string& name : names) {
      if (const auto entry = index_of_.find(name); entry != index_of_.end()) found.push_back(entry->second);
    }
    return found;
  }

  Indices every_change() const {
    Indices all(changes_.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  // The changes that could matter to `package`. Where something provides a dependency under another name, any could.
  Indices neighbours(const Package& package, const PackagesByName& own, const PackagesByName& other) const {
    std::set<std::string> names;
    for (const Strings& clause : sides_.newly_unmet(package, {})) {
      const auto is_installed = [&](const std::string& name) { return own.contains(name); };
      if (std::none_of(clause.begin(), clause.end(), is_installed)) return every_change();
      names.insert(clause.begin(), clause.end());
    }
    for (const Strings& clause : sides_.newly_unmet(package, other)) names.insert(clause.begin(), clause.end());
    return changes_to({names.begin(), names.end()});
  }

  void try_neighbours(const Package& package, const PackagesByName& own, const PackagesByName& other) {
    for (const std::size_t index : neighbours(package, own, other)) {
      if (made_[index]) continue;
      for (const std::size_t change : make_and_mend(index, package)) set(change, false);
    }
  }

  // Makes the first of these changes that leaves `package` with fewer than `count` breaks.
  std::optional<std::size_t> make_one_that_mends(const Indices& candidates, const Package& package, std::size_t count) {
    for (const std::size_t candidate : candidates) {
      if (made_[candidate]) continue;
      set(candidate, true);
      if (broken(package).size() < count) return candidate;
      set(candidate, false);
    }
    return std::nullopt;
  }

  // Returns every change that it made.
  Indices make_and_mend(std::size_t index, const Package& package) {
    Indices made{index};
    set(index, true);
    for (auto breaks = broken(package); !breaks.empty(); breaks = broken(package)) {
      Strings names = breaks.front();
      names.push_back(package.name);
      auto mend = make_one_that_mends(changes_to(names), package, breaks.size());
      if (!mend) mend = make_one_that_mends(every_change(), package, breaks.size());
      if (!mend) break;  // no single change helps; breakage() refuses such mixes
      edges_[index].insert(*mend);
      made.push_back(*mend);
    }
    return made;
  }

  const Dependencies& sides_;
  const std::vector<Change>& changes_;
  std::map<std::string, std::size_t> index_of_;
  PackagesByName installed_;
  std::vector<bool> made_;
  Edges edges_;
};

Dependencies::Dependencies(const Manager& manager, const Pins& good, const Pins& bad)
    : manager_(manager), good_(installed_in(good, manager.name())), bad_(installed_in(bad, manager.name())) {
  for (const PackagesByName* side : {&good_, &bad_}) {
    for (const auto& [name, package] : *side) {
      for (Strings& clause : newly_unmet(*package, *side))
        tolerated_[{name, package->sha256}].insert(std::move(clause));
    }
  }
}

Edges Dependencies::needs(const std::vector<Change>& changes) const { return Probe(*this, changes).find_edges(); }

std::optional<std::string> Dependencies::breakage(const Pins& mix) const {
  const PackagesByName installed = installed_in(mix, manager_.name());
  for (const auto& [name, package] : installed) {
    const auto breaks = newly_unmet(*package, installed);
    if (breaks.empty()) continue;
    return fmt::format("{} {} cannot be installed with {} as this mix has it", name, package->version,
                       listed(breaks.front(), "or"));
  }
  return std::nullopt;
}

std::vector<Strings> Dependencies::newly_unmet(const Package& package, const PackagesByName& installed) const {
  std::vector<Strings> clauses = manager_.unmet(package, installed);
  if (clauses.empty()) return clauses;
  const auto found = tolerated_.find({package.name, package.sha256});
  if (found == tolerated_.end()) return clauses;
  std::erase_if(clauses, [&](const Strings& clause) { return found->second.contains(clause); });
  return clauses;
}

}  // namespace reprobox::images

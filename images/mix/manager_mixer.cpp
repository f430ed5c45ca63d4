#include "images/mix/manager_mixer.hpp"

#include <algorithm>
#include <tuple>

#include "images/apt/apt.hpp"
#include "images/mix/resolve_again.hpp"
#include "images/pins/stored_file.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images {
namespace {

// A metapackage, with its licence and its recipe, stays under this.
constexpr std::uint64_t least_size_of_code = 64 * kibibyte;

// As much as it takes to tell `package` from `other`.
std::optional<std::string> shown_version(const Package* package, const Package* other) {
  if (package == nullptr) return std::nullopt;
  if (other == nullptr || other->version != package->version) return package->version;
  return package->version + "=" + (other->build != package->build ? package->build : package->sha256.substr(0, 12));
}

void append_specs(const std::map<std::string, Strings>& specs, const std::string& name, Strings& to) {
  if (const auto found = specs.find(name); found != specs.end()) {
    to.insert(to.end(), found->second.begin(), found->second.end());
  }
}

}  // namespace

ManagerMixer::ManagerMixer(Builder& builder, const std::string& manager, const ResolvedSide& good,
                           const ResolvedSide& bad, const Strings& likely)
    : builder_(builder),
      name_(manager),
      manager_(builder.manager(manager)),
      good_(good),
      bad_(bad),
      good_specs_(specs_by_name(good.request)),
      bad_specs_(specs_by_name(bad.request)),
      good_fits_bad_(all_fit(manager_, good.pins, bad.pins)),
      bad_fits_good_(all_fit(manager_, bad.pins, good.pins)),
      dependencies_(manager_, good.pins, bad.pins),
      changes_(changes_between(good.pins, bad.pins, manager)) {
  // The packages of two different roots follow them, even with nothing on top.
  if (is_made_of_debs(good.pins) && manager == manager_names().front() &&
      (good.pins.os != bad.pins.os || good.pins.arch != bad.pins.arch)) {
    good_fits_bad_ = bad_fits_good_ = false;
  }
  if (good_fits_bad_ && bad_fits_good_) {
    tools_ = std::make_unique<BuildTools>(manager_, packages_of(good.pins, name_), packages_of(bad.pins, name_));
  } else {
    keep_own_changes();
  }
  installed_changes_ = changes_.size();
  make_deltas(likely);
}

ManagerMixer::SpecsByName ManagerMixer::specs_by_name(const Request& request) const {
  SpecsByName specs;
  if (const auto found = request.specs.find(name_); found != request.specs.end()) {
    for (const std::string& spec : found->second) specs[manager_.name_in(spec)].push_back(spec);
  }
  return specs;
}

bool ManagerMixer::requests_differ(const std::string& name) const {
  const auto good = good_specs_.find(name);
  const auto bad = bad_specs_.find(name);
  if (good == good_specs_.end() || bad == bad_specs_.end()) return good != good_specs_.end() || bad != bad_specs_.end();
  return good->second != bad->second;
}

bool ManagerMixer::fits_both(const Change& change) const {
  const Package* good = change.good.installed();
  const Package* bad = change.bad.installed();
  return good != nullptr && bad != nullptr && manager_.fits(*good, good_.pins, bad_.pins) &&
         manager_.fits(*bad, bad_.pins, good_.pins);
}

void ManagerMixer::keep_own_changes() {
  std::erase_if(changes_, [&](const Change& change) {
    if (fits_both(change)) return false;
    if (!change.changes_version()) return true;
    if (requests_differ(change.name)) return false;
    followers_.push_back(id_of(change));
    return true;
  });
}

// A package that is both installed and a build tool is one change.
Edges ManagerMixer::add_build_tools(Edges edges) {
  if (!tools_ || tools_->changes().empty()) return edges;
  std::map<std::string, std::size_t> index_of;
  for (std::size_t index = 0; index < changes_.size(); ++index) index_of[changes_[index].name] = index;
  for (const auto& [name, tool] : tools_->changes()) {
    if (!index_of.try_emplace(name, changes_.size()).second) continue;
    changes_.push_back({name, {.top = &tool.good}, {.top = &tool.bad}});
  }
  edges.resize(changes_.size());
  for (const auto& [name, needed] : tools_->needs()) {
    for (const std::string& other : needed) {
      if (index_of.contains(name) && index_of.contains(other)) edges[index_of[name]].insert(index_of[other]);
    }
  }
  return edges;
}

Strings ManagerMixer::built_with(const std::string& name) const {
  return tools_ && tools_->changes().contains(name) ? tools_->changes().at(name).builds : Strings{};
}

bool ManagerMixer::only_builds(const std::string& name) const {
  return std::any_of(changes_.begin() + static_cast<std::ptrdiff_t>(installed_changes_), changes_.end(),
                     [&](const Change& change) { return change.name == name; });
}

Strings ManagerMixer::common_specs(const std::string& except) const {
  Strings specs;
  for (const auto& [name, lines] : bad_specs_) {
    if (!name.empty() && name != except && !requests_differ(name)) append_specs(bad_specs_, name, specs);
  }
  return specs;
}

void ManagerMixer::make_deltas(const Strings& likely) {
  Edges edges = add_build_tools(changes_.empty() ? Edges() : dependencies_.needs(changes_));
  if (!good_fits_bad_ || !bad_fits_good_) {
    // Between two packages that are both resolved again, the files of the two ends prove nothing.
    for (std::size_t index = 0; index < edges.size(); ++index) {
      if (fits_both(changes_[index])) continue;
      std::erase_if(edges[index], [&](std::size_t other) { return !fits_both(changes_[other]); });
    }
  }
  const std::vector<Group> groups = smallest_groups(edges);
  delta_of_.resize(changes_.size());
  for (const Group& group : groups) {
    const Change& leader = changes_[likeliest(group.members, likely)];
    PackageDelta delta{.id = id_of(leader),
                       .good = shown_version(leader.good.installed(), leader.bad.installed()),
                       .bad = shown_version(leader.bad.installed(), leader.good.installed()),
                       .only_builds = only_builds(leader.name)};
    for (const std::string& source : built_with(leader.name)) delta.builds.push_back(name_ + ":" + source);
    for (const std::size_t member : group.members) {
      delta_of_[member] = delta.id;
      if (&changes_[member] != &leader) delta.with.push_back(id_of(changes_[member]));
    }
    deltas_.push_back(std::move(delta));
  }
  for (std::size_t index = 0; index < groups.size(); ++index) {
    for (const std::size_t needed : groups[index].needs) deltas_[index].needs.push_back(deltas_[needed].id);
  }
}

std::size_t ManagerMixer::likeliest(const Indices& members, const Strings& likely) const {
  const auto swaps_version = [&](std::size_t member) { return changes_[member].swaps_version(); };
  const bool is_small = std::ranges::count_if(members, swaps_version) <= most_versions_in_a_small_group;
  const auto claim = [&](std::size_t member) {
    const Change& change = changes_[member];
    const Package& package = *(change.bad.installed() != nullptr ? change.bad : change.good).installed();
    const auto evidence = is_small ? likely.end() - std::find(likely.begin(), likely.end(), id_of(change)) : 0;
    const bool holds_code = package.size >= least_size_of_code;
    const bool asked_for = good_specs_.contains(change.name) || bad_specs_.contains(change.name);
    return std::tuple(evidence, holds_code, change.changes_version(), requests_differ(change.name), asked_for,
                      package.size);
  };
  return *std::max_element(members.begin(), members.end(),
                           [&](std::size_t one, std::size_t other) { return claim(one) < claim(other); });
}

bool ManagerMixer::follows_bad(const Pins& beneath) const {
  // Only the side that does not fit both ends can tell them apart.
  return bad_fits_good_ ? !all_fit(manager_, good_.pins, beneath) : all_fit(manager_, bad_.pins, beneath);
}

void ManagerMixer::choose_files(const std::set<std::string>& applied, Pins& pins) const {
  std::vector<const Change*> made;
  for (std::size_t index = 0; index < installed_changes_; ++index) {
    if (applied.contains(delta_of_[index])) made.push_back(&changes_[index]);
  }
  apply_changes(made, name_, pins);
}

void ManagerMixer::choose_build_tools(const std::set<std::string>& applied, Pins& pins) const {
  if (!pins.packages.contains(name_)) return;
  std::set<std::string> changed;
  for (std::size_t index = 0; index < changes_.size(); ++index) {
    if (applied.contains(delta_of_[index])) changed.insert(changes_[index].name);
  }
  tools_->mix(changed, pins.packages[name_]);
}

void ManagerMixer::mix(const std::set<std::string>& applied, Pins& pins) const {
  const auto count = static_cast<std::size_t>(std::count_if(
      deltas_.begin(), deltas_.end(), [&](const PackageDelta& delta) { return applied.contains(delta.id); }));
  if (good_fits_bad_ && bad_fits_good_) {
    choose_files(applied, pins);
    choose_build_tools(applied, pins);
    if (count == 0 || count == deltas_.size()) return;
    if (const auto breakage = dependencies_.breakage(pins)) throw Error(Fault::environment, *breakage);
    return;
  }
  const bool as_bad = follows_bad(pins);
  const Pins& end = (as_bad ? bad_ : good_).pins;
  const bool is_end = count == (as_bad ? deltas_.size() : 0) && all_fit(manager_, end, pins);
  set_packages(pins, name_, is_end ? packages_of(end, name_) : resolve_mix(applied, pins));
}

Packages ManagerMixer::resolve_mix(const std::set<std::string>& applied, const Pins& beneath) const {
  const bool as_bad = follows_bad(beneath);
  const ResolvedSide& end = as_bad ? bad_ : good_;
  SpecsByName wanted = as_bad ? bad_specs_ : good_specs_;
  if (requests_differ("")) append_specs(as_bad ? good_specs_ : bad_specs_, "", wanted[""]);
  for (std::size_t index = 0; index < changes_.size(); ++index) {
    const Change& change = changes_[index];
    const bool made = applied.contains(delta_of_[index]);
    Strings& specs = wanted[change.name] = {};
    if (fits_both(change)) {
      specs.push_back(manager_.spec_of(*(made ? change.bad : change.good).installed()));
    } else {
      append_specs(made ? bad_specs_ : good_specs_, change.name, specs);
    }
  }
  Strings specs;
  for (const auto& [name, lines] : wanted) specs.insert(specs.end(), lines.begin(), lines.end());

  // What both ends have should stay, and at the version that they agree on, unless that cannot be.
  Strings steady = specs;
  const PackagesByName other_end = installed_in((as_bad ? good_ : bad_).pins, name_);
  for (const Package& package : packages_of(end.pins, name_)) {
    const auto other = other_end.find(package.name);
    if (other == other_end.end() || is_stored(package.file)) continue;
    steady.push_back(other->second->version == package.version ? version_spec(manager_, package) : package.name);
  }
  if (steady.size() == wanted[""].size()) return {};
  if (auto packages = try_resolve_on(builder_, beneath, name_, steady, end.request.as_of)) return std::move(*packages);
  return resolve_on(builder_, beneath, name_, specs, end.request.as_of);
}

}  // namespace reprobox::images

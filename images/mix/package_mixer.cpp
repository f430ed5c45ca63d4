#include "images/mix/package_mixer.hpp"

#include <algorithm>

#include "images/apt/apt.hpp"
#include "images/mix/manager_mixer.hpp"
#include "images/mix/versions.hpp"
#include "images/pins/stored_file.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {
namespace {

Strings root_hashes(const Pins& pins) {
  Strings hashes;
  for (const Package& blob : pins.root) hashes.push_back(blob.sha256);
  return hashes;
}

// One name can stand for two images, as a tag does on two days.
bool images_differ(const Pins& good, const Pins& bad) {
  return good.os == bad.os && good.arch == bad.arch && !(is_made_of_debs(good) && is_made_of_debs(bad)) &&
         root_hashes(good) != root_hashes(bad);
}

std::string image_name(const Pins& pins) { return pins.os + " " + sha256(join(root_hashes(pins), " ")).substr(0, 12); }

// The id of the package that a side's pip packages run on, or nothing.
std::string python_of(const Pins& pins) {
  if (installed_in(pins, "conda").contains("python")) return "conda:python";
  return installed_in(pins, "apt").contains("python3") ? "apt:python3" : "";
}

}  // namespace

struct PackageMixer::State {
  Builder& builder;
  ResolvedSide good;
  ResolvedSide bad;
  std::vector<PackageDelta> deltas;
  std::vector<ManagerMixer> managers;

  void add_manager(const std::string& name, const Strings& likely) {
    ManagerMixer manager(builder, name, good, bad, likely);
    if (PackageDelta* carrier = carrier_of(manager)) {
      carrier->with.insert(carrier->with.end(), manager.followers().begin(), manager.followers().end());
    }
    deltas.insert(deltas.end(), manager.deltas().begin(), manager.deltas().end());
    managers.push_back(std::move(manager));
  }

  // The earlier package delta, such as conda's Python, that a manager's followers go with. What follows the os or the
  // arch is too much to list.
  PackageDelta* carrier_of(const ManagerMixer& manager) {
    if (manager.followers().empty()) return nullptr;
    const auto carried_up_to = [&](const PackageDelta* last) {
      std::set<std::string> applied;
      for (const PackageDelta* delta = deltas.data(); delta <= last; ++delta) applied.insert(delta->id);
      Pins pins = good.pins;
      for (const ManagerMixer& earlier : managers) earlier.choose_files(applied, pins);
      return manager.follows_bad(pins);
    };
    const auto found = std::partition_point(deltas.begin(), deltas.end(),
                                            [&](const PackageDelta& delta) { return !carried_up_to(&delta); });
    return found == deltas.end() || !contains(found->id, ":") ? nullptr : &*found;
  }

  // Where one side has no Python, pip packages come after the other side's, and go before it.
  void tie_pip_to_python() {
    const std::string before = python_of(good.pins);
    const std::string after = python_of(bad.pins);
    if (before.empty() == after.empty() || !is_made_of_debs(before.empty() ? good.pins : bad.pins)) return;
    const std::string& id = before.empty() ? after : before;
    const auto python = std::ranges::find_if(
        deltas, [&](const PackageDelta& delta) { return delta.id == id || std::ranges::count(delta.with, id) > 0; });
    if (python == deltas.end()) return;
    for (PackageDelta& delta : deltas) {
      if (!delta.id.starts_with("pip:")) continue;
      if (before.empty()) {
        delta.needs.push_back(python->id);
      } else {
        python->needs.push_back(delta.id);
      }
    }
  }

  const ManagerMixer& mixer_of(const std::string& id) const {
    const auto found = std::ranges::find(managers, read_package_id(id).manager, &ManagerMixer::manager);
    if (found == managers.end()) throw Error(Fault::input, "the two sides do not differ in " + id);
    return *found;
  }

  // A version alone does not say which build is meant, nor find a file that only the good side has.
  std::string spec_for(const PackageId& id, const std::string& version) const {
    const Manager& manager = builder.manager(id.manager);
    const PackagesByName installed = installed_in(good.pins, id.manager);
    Package wanted{.name = id.name, .version = version.substr(0, version.find('='))};
    const auto found = installed.find(id.name);
    if (found == installed.end()) return manager.spec_of(wanted);
    const Package& package = *found->second;
    const bool is_own_file =
        stored_file_in(manager.spec_of(package)) && std::ranges::count(local_files(bad.request), package.sha256) == 0;
    wanted.details = package.details;
    const bool is_that_file = package.version == wanted.version && (is_own_file || version != wanted.version);
    return manager.spec_of(is_that_file ? package : wanted);
  }

  void add_pin(const std::string& id, const std::optional<std::string>& version, Request& request) const {
    const PackageId package = read_package_id(id);
    const ManagerMixer& mixer = mixer_of(id);
    const Pin pin{.name = package.name,
                  .spec = version ? spec_for(package, *version) : "",
                  .installed = !mixer.only_builds(package.name),
                  .builds = !mixer.built_with(package.name).empty()};
    Strings& specs = request.specs[package.manager];
    // The line for a project's folder does not name the package.
    if (const Package* old = find_package(packages_of(bad.pins, package.manager), pin.name); old && pin.installed) {
      std::erase_if(specs, [&](const std::string& spec) {
        return !spec.starts_with('-') && contains(spec, "store:" + old->sha256);
      });
    }
    specs = builder.manager(package.manager).pinned(specs, pin);
  }

  void mix_root(const std::set<std::string>& applied, Pins& pins) const {
    if (!applied.contains("os") && !applied.contains("arch")) return;
    if (applied.contains("os")) pins.os = bad.pins.os;
    if (applied.contains("arch")) pins.arch = bad.pins.arch;
    const bool is_bad_root = pins.os == bad.pins.os && pins.arch == bad.pins.arch;
    pins.root = is_bad_root ? bad.pins.root : builder.resolve({.os = pins.os, .arch = pins.arch}).root;
  }
};

PackageMixer::PackageMixer(Builder& builder, ResolvedSide good, ResolvedSide bad, const Strings& likely)
    : state_(new State{.builder = builder, .good = std::move(good), .bad = std::move(bad)}) {
  const Pins& from = state_->good.pins;
  const Pins& to = state_->bad.pins;
  if (from == to) return;
  for (auto& [name, packages] : state_->bad.pins.packages) {
    complete_unbuilt(builder.manager(name), packages_of(from, name), packages);
  }
  if (from.os != to.os) state_->deltas.push_back({.id = "os", .good = from.os, .bad = to.os});
  if (images_differ(from, to)) state_->deltas.push_back({.id = "os", .good = image_name(from), .bad = image_name(to)});
  if (from.arch != to.arch) state_->deltas.push_back({.id = "arch", .good = from.arch, .bad = to.arch});
  for (const std::string& name : manager_names()) {
    if (!installed_in(from, name).empty() || !installed_in(to, name).empty()) state_->add_manager(name, likely);
  }
  state_->tie_pip_to_python();
}

PackageMixer::~PackageMixer() = default;

const std::vector<PackageDelta>& PackageMixer::deltas() const { return state_->deltas; }

Pins PackageMixer::mix(const std::set<std::string>& applied) {
  std::set<std::string> own;
  for (const PackageDelta& delta : state_->deltas) {
    if (applied.contains(delta.id)) own.insert(delta.id);
  }
  if (own.empty()) return state_->good.pins;
  if (own.size() == state_->deltas.size()) return state_->bad.pins;
  Pins pins = state_->good.pins;
  state_->mix_root(own, pins);
  for (const ManagerMixer& manager : state_->managers) manager.mix(own, pins);
  return pins;
}

Pins PackageMixer::with_version(const Pins& pins, const std::string& id, const std::string& version) const {
  const ManagerMixer& mixer = state_->mixer_of(id);
  const std::string name = read_package_id(id).name;
  return with_release(state_->builder, pins, id, version, state_->bad.request,
                      {!mixer.only_builds(name), mixer.built_with(name), mixer.common_specs(name)});
}

ResolvedSide PackageMixer::fixed(const Fix& fix) const {
  Request request = state_->bad.request;
  for (const auto& [id, version] : fix) state_->add_pin(id, version, request);
  return {request, state_->builder.resolve(request)};
}

Strings PackageMixer::pin_lines(const std::string& id, const std::string& version) const {
  const std::string manager = read_package_id(id).manager;
  Request request = state_->bad.request;
  const Strings before = request.specs[manager];
  state_->add_pin(id, version, request);
  Strings lines = request.specs[manager];
  std::erase_if(lines, [&](const std::string& line) { return std::ranges::count(before, line) > 0; });
  return lines;
}

}  // namespace reprobox::images

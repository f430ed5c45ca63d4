#include "images/apt/release_mix.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fcntl.h>
#include <unistd.h>
#include <climits>
#include "images/apt/apt.hpp"
#include "images/apt/control.hpp"
#include "images/apt/solve.hpp"
#include "images/archive/folder_as_root.hpp"

namespace reprobox::images {
namespace {

using Installed = std::map<std::string, Package>;

Packages apt_packages_of(const Pins& pins) {
  return pins.packages.contains("apt") ? pins.packages.at("apt") : Packages{};
}

Installed installed_in(const Pins& pins) {
  Installed installed;
  for (const Packages& packages : {pins.root, apt_packages_of(pins)}) {
    for (const Package& package : packages) installed[package.name] = package;
  }
  return installed;
}

std::string version_in(const Installed& installed, const std::string& name) {
  return installed.contains(name) ? installed.at(name).version : "";
}

// Tells apt that `have` is installed, and that `offered` is all there is besides, each preferred even if it is older.
void describe_to_apt(AptClient& apt, const Installed& have, const Installed& offered, const std::string& arch) {
  std::string status;
  std::string index;
  std::string preferences;
  for (const auto& [name, package] : have) status += dpkg_status_of({package}, arch);
  for (const auto& [name, package] : offered) {
    index += fmt::format("{}Filename: {}.deb\nSize: 1\n\n", control_text_of(package, arch), name);
    preferences += fmt::format("Package: {}\nPin: version {}\nPin-Priority: 1001\n\n", name, package.version);
  }
  write_file(apt.folder() / "status", status, 0644, Durability::cache);
  write_file(apt.folder() / "Packages", index, 0644, Durability::cache);
  write_file(apt.folder() / "preferences", preferences, 0644, Durability::cache);
}

struct Plan {
  std::set<std::string> installs;
  std::set<std::string> removals;
};

// A simulation prints "Inst NAME …" and "Remv NAME …".
Plan plan_of_apt(AptClient& apt, const Strings& wanted) {
  Strings command = split(
      "apt-get install --simulate --yes -q --allow-downgrades -o Dir::Etc::sourcelist=/dev/null "
      "-o Dir::Cache::srcpkgcache=");
  command.insert(command.end(), {"--with-source", apt.folder() / "Packages", "--"});
  command.insert(command.end(), wanted.begin(), wanted.end());
  const Reply reply = apt.run(command);
  if (reply.status != 0) throw refusal_of_apt(apt, reply);
  Plan plan;
  for (const std::string& line : split_lines(reply.out)) {
    if (line.starts_with("Inst ")) plan.installs.insert(split(line).at(1));
    if (line.starts_with("Remv ")) plan.removals.insert(split(line).at(1));
  }
  return plan;
}

// apt may remove a package where moving it would do, so it is then asked to move that one too.
Plan plan_with_fewest_removals(AptClient& apt, const Installed& offered, Strings names) {
  while (true) {
    Strings wanted;
    for (const std::string& name : names) wanted.push_back(name + '=' + offered.at(name).version);
    Plan plan = plan_of_apt(apt, wanted);
    for (const std::string& name : plan.removals) {
      if (offered.contains(name)) add_once(names, name);
    }
    if (names.size() == wanted.size()) return plan;
  }
}

}  // namespace

std::vector<PackageMove> movable_packages(const Pins& base, const Pins& other) {
  if (!is_made_of_debs(base) || !is_made_of_debs(other) || base.arch != other.arch) return {};
  const Installed have = installed_in(base);
  std::vector<PackageMove> moves;
  for (const auto& [name, package] : installed_in(other)) {
    if (version_in(have, name) != package.version) moves.push_back({name, version_in(have, name), package.version});
  }
  return moves;
}

Strings packages_needing(const Pins& pins, const std::string& name) {
  const auto names_it = [&](const std::string& clause) { return std::ranges::count(split(clause, " |:("), name) > 0; };
  Strings users;
  for (const auto& [user, package] : installed_in(pins)) {
    if (std::ranges::any_of(package.depends, names_it)) users.push_back(user);
  }
  return users;
}

Strings with_link_targets(const Image& image, Strings paths) {
  std::vector<FolderAsRoot> layers;
  std::for_each(image.layers.rbegin(), image.layers.rend(),
                [&](const std::string& layer) { layers.emplace_back(layer); });
  for (std::size_t index = 0; index < paths.size(); ++index) {
    const fs::path path = paths[index];
    for (const FolderAsRoot& layer : layers) {
      Fd file = layer.open(path, O_PATH | O_NOFOLLOW);
      if (!file) file = layer.open("/usr" + path.native(), O_PATH | O_NOFOLLOW);  // the link /bin is in another layer
      if (!file) continue;
      std::string target(PATH_MAX, '\0');
      const ssize_t size = ::readlinkat(file.get(), "", target.data(), target.size());
      if (size > 0) add_once(paths, (path.parent_path() / target.substr(0, size)).lexically_normal());
      break;
    }
  }
  return paths;
}

ReleaseMix move_packages(const Pins& base, const Pins& other, const Strings& names, Context& context,
                         const OfficialImage& official) {
  if (names.empty()) return {.pins = base};
  const std::vector<PackageMove> movable = movable_packages(base, other);
  for (const std::string& name : names) {
    if (std::ranges::count(movable, name, &PackageMove::name) > 0) continue;
    throw Error(Fault::input, fmt::format("{} has no other version of {} than {} has", other.os, name, base.os));
  }
  const Installed have = installed_in(base);
  Installed offered = installed_in(other);
  std::erase_if(offered, [&](const auto& entry) { return version_in(have, entry.first) == entry.second.version; });
  AptClient apt(context, *read_release(base.os), base.arch, official);
  describe_to_apt(apt, have, offered, base.arch);
  const Plan plan = plan_with_fewest_removals(apt, offered, names);

  ReleaseMix mix{.pins = base};
  // What has to go from the root cannot be pinned. The root's own apt removes it, for the same conflict.
  Packages on_top = apt_packages_of(base);
  std::erase_if(on_top, [&](const Package& package) {
    return plan.installs.contains(package.name) || plan.removals.contains(package.name);
  });
  for (const std::string& name : plan.installs) {
    Package& package = on_top.emplace_back(offered.at(name));
    if (!release_of(package)) set_release_of(package, other.os);
    (std::ranges::count(names, name) > 0 ? mix.chosen : mix.with)
        .push_back({name, version_in(have, name), package.version});
  }
  for (const std::string& name : plan.removals) mix.with.push_back({name, version_in(have, name), ""});
  std::ranges::sort(mix.with, {}, &PackageMove::name);
  std::ranges::sort(on_top, {}, &Package::name);
  mix.pins.packages["apt"] = std::move(on_top);
  return mix;
}

}  // namespace reprobox::images

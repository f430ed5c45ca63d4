#include "runner/intake/capture/inventory.hpp"

#include <algorithm>

#include "runner/intake/capture/host_files.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::capture {
namespace {

// The kernel's files, a machine's identity, and what installing packages generates. Every root has its own.
bool belongs_to_the_machine(const std::string& path) {
  const bool is_generated = is_within_any(path, {"/usr/lib", "/usr/share", "/etc"}) && path.ends_with(".cache");
  return is_generated || is_within_any(path, {"/proc",
                                              "/sys",
                                              "/dev",
                                              "/run",
                                              "/var/run",
                                              "/var/lock",
                                              "/var/cache",
                                              "/var/log",
                                              "/var/lib/dpkg",
                                              "/var/lib/apt",
                                              "/var/lib/dbus",
                                              "/var/lib/sss",
                                              "/etc/apt",
                                              "/etc/passwd",
                                              "/etc/group",
                                              "/etc/nsswitch.conf",
                                              "/etc/hosts",
                                              "/etc/hostname",
                                              "/etc/resolv.conf",
                                              "/etc/machine-id",
                                              "/etc/mtab",
                                              "/etc/fstab",
                                              "/etc/ssl/certs",
                                              "/etc/profile",
                                              "/usr/lib/locale/locale-archive"});
}

bool is_usr_merge_link(const std::string& path) {
  return path == "/bin" || path == "/sbin" || (path.starts_with("/lib") && path.rfind('/') == 0);
}

// Compiled Python stands for its source.
std::string source_of(const std::string& path) {
  const std::size_t cache = path.find("/__pycache__");
  if (cache == std::string::npos) return path;
  const std::string name = fs::path(path).filename();
  return contains(name, ".pyc") ? fmt::format("{}/{}.py", path.substr(0, cache), name.substr(0, name.find('.'))) : "";
}

struct Touched {
  Paths all;
  Paths read;

  void add(const std::string& name, bool was_read) {
    const std::string source = source_of(name);
    if (source.empty() || belongs_to_the_machine(source)) return;
    for (const std::string& path : links_and_file(source)) {
      if (belongs_to_the_machine(path) || is_usr_merge_link(path)) continue;
      all.insert(path);
      if (was_read) read.insert(path);
    }
  }
};

Touched touched_by(const sandbox::Activity& activity) {
  Touched touched;
  for (const std::string& path : activity.used) touched.add(path, !activity.unread.contains(path));
  for (const auto& [path, reason] : activity.refused) touched.add(path, false);
  for (const auto& [path, similar] : activity.missing) {
    if (is_link(path)) touched.add(path, false);
  }
  for (const std::string& path : activity.written) {
    const std::string folder = fs::path(path).parent_path();
    if (!activity.written.contains(folder) && !contains(path, "/__pycache__")) touched.add(folder, false);
  }
  return touched;
}

// Without a trace, any package of the user's own environment may have been imported.
void add_whole_sites(Pythons& pythons) {
  Paths prefixes = pythons.virtual_environments;
  if (prefixes.empty()) prefixes = {pythons.conda, pythons.prefix, pythons.in_conda() ? "" : "/usr/local"};
  for (const std::string& prefix : prefixes) {
    for (const char* name : {"site-packages", "dist-packages"}) {
      const std::string site = fmt::format("{}/lib/python{}/{}", prefix, pythons.series, name);
      if (!prefix.empty() && is_folder(site)) pythons.sites.insert(site);
    }
  }
}

// Tools that look for plug-ins read every package's metadata, which makes none of them used.
bool is_package_metadata(const std::string& path) {
  return contains(path, ".dist-info/") || contains(path, ".egg-info");
}

bool is_foreign(const std::string& path, const Pythons& pythons, bool has_dpkg) {
  const auto holds = [&](const std::string& folder) { return is_within(path, folder); };
  if (holds(pythons.conda) || std::ranges::any_of(pythons.sites, holds)) return false;
  return std::ranges::any_of(pythons.other_condas, holds) ||
         (!has_dpkg && is_within_any(path, {"/usr", "/lib", "/lib64", "/bin", "/sbin", "/etc", "/nix"}) &&
          !holds("/usr/local"));
}

Paths removed_files(const sandbox::Activity& activity) {
  Paths wanted;
  for (const auto& [path, similar] : activity.missing) {
    const bool often_pruned = is_within_any(path, {"/usr/share/doc", "/usr/share/man", "/usr/share/locale"});
    if (!often_pruned && !is_link(path))
      wanted.insert(real_path(fs::path(path).parent_path()) / fs::path(path).filename());
  }
  Paths removed;
  for (const auto& [path, owner] : apt_owners(wanted)) {
    if (real_path(path).empty()) removed.insert(path);
  }
  return removed;
}

}  // namespace

void Inventory::copy_instead(const std::string& id) {
  if (auto package = packages.extract(id)) loose.merge(package.mapped().files);
}

Inventory take_inventory(const Observation& seen) {
  Inventory inventory{.removed = removed_files(seen.activity)};
  auto [paths, read] = touched_by(seen.activity);
  Owners owners = apt_owners(paths);
  Pythons& pythons = inventory.pythons = find_pythons(paths, owners);
  if (!seen.traced) add_whole_sites(pythons);
  // pip overwrites conda's files without telling it.
  for (const std::string& site : pythons.sites) owners.merge(pip_owners(paths, site, !seen.traced));
  if (!pythons.conda.empty()) owners.merge(conda_owners(paths, pythons.conda, !seen.traced));

  const bool has_dpkg = is_regular("/var/lib/dpkg/status");
  for (const std::string& path : paths) {
    const auto owner = owners.find(path);
    if (!read.contains(path) && seen.traced) inventory.unread.insert(path);
    if (owner == owners.end()) {
      if (pythons.replaces(path)) continue;
      (is_foreign(path, pythons, has_dpkg) ? inventory.foreign : inventory.loose).insert(path);
    } else if ((is_link(path) || !is_folder(path)) && !is_package_metadata(path)) {
      UsedPackage& package = inventory.packages[owner->second.manager + ":" + owner->second.name];
      package.owner = owner->second;
      package.files.insert(path);
      if (owner->second.changed) inventory.loose.insert(path);
    }
  }
  return inventory;
}

}  // namespace reprobox::capture

#include "sandbox/confine/layers.hpp"

#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/entries.hpp"
#include "sandbox/confine/host.hpp"
#include "sandbox/confine/host_root.hpp"
#include "sandbox/confine/mounts.hpp"
#include "sandbox/confine/remedies.hpp"

namespace reprobox::sandbox {
namespace {

constexpr std::size_t most_layers = 498;  // the kernel's 500, less two of our own

std::string host_file(const char* path) { return ::access(path, R_OK) == 0 ? read_file(path) : ""; }

// As a layer it is never written into a kept one, and later layers can change it.
fs::path make_machine_layer(const Spec& spec) {
  make_folder("machine");
  fill_machine_layer("machine", spec);
  return "machine";
}

// Overlayfs refuses a folder that comes twice. Only its higher place can matter.
std::vector<fs::path> distinct_layers(const Strings& layers) {
  std::vector<fs::path> distinct;
  std::set<std::string_view> seen;
  std::copy_if(layers.rbegin(), layers.rend(), std::back_inserter(distinct),
               [&](const std::string& layer) { return seen.insert(layer).second; });
  std::reverse(distinct.begin(), distinct.end());
  if (distinct.size() > most_layers) {
    throw Error(Fault::environment,
                fmt::format("{} layers are more than the {} that Linux can stack", distinct.size(), most_layers));
  }
  return distinct;
}

}  // namespace

void fill_machine_layer(const fs::path& folder, const Spec& spec) {
  for (const char* name : {"etc", "proc", "dev", "sys"}) make_folder(folder / name);
  make_folder(folder / "tmp", 01777);
  const std::string others = spec.network || spec.host_root ? host_file("/etc/hosts") + "\n" : "";
  make_file(folder / "etc/hosts",
            fmt::format("{}127.0.0.1\tlocalhost\n::1\tlocalhost ip6-localhost ip6-loopback\n127.0.1.1\t{}\n", others,
                        spec.system.hostname));
  make_file(folder / "etc/hostname", spec.system.hostname + "\n");
  if (spec.network) make_file(folder / "etc/resolv.conf", host_file("/etc/resolv.conf"));
}

void mount_layers(const std::string& target, const Spec& spec, const fs::path& disk, std::vector<Missing>& missing) {
  if (spec.in_guest) {
    make_folder(target);
    return bind_tree(spec.in_guest->root, target, 0);
  }
  std::vector<fs::path> lower = distinct_layers(spec.layers);
  lower.insert(lower.begin() + (spec.host_root || lower.empty() ? 0 : 1), make_machine_layer(spec));
  const fs::path upper = spec.keep_writes_in.value_or(disk / "upper");
  const fs::path work = spec.keep_writes_in ? work_folder_for(upper) : disk / "work";
  if (!spec.keep_writes_in) make_folder(upper);
  // Some of them mount, and lose writes or give stale handles later.
  if (const std::string unfit = unfit_file_system(upper); !unfit.empty()) {
    throw Error(Fault::machine, fmt::format("cannot make a layer on {}", unfit), overlay_remedy(upper));
  }
  fs::permissions(upper, static_cast<fs::perms>(0755));  // it becomes the mode of /
  make_folder(work, 0700);

  std::optional<HostRoot> host;
  if (spec.host_root) {
    host.emplace(spec, lower, upper, work, missing);
    lower.insert(lower.begin(), host->outline());
  }
  try {
    mount_overlay(target, lower, upper, work / target);
  } catch (const Error& error) {
    for (const std::string& layer : spec.layers) {
      if (!fs::is_directory(layer)) throw Error(Fault::machine, fmt::format("the layer {} is missing", layer));
    }
    throw Error(error.fault(), error.what(), overlay_remedy(spec.keep_writes_in ? upper : lower.front()));
  }
  if (host) host->attach(target);
}

fs::path work_folder_for(const fs::path& kept) {
  return (kept.has_filename() ? kept : kept.parent_path()).native() + ".overlay-work";
}

}  // namespace reprobox::sandbox

#include "images/merge/merge.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>

#include "sandbox/base/error.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images {
namespace {

constexpr std::ptrdiff_t most_large_packages = 32;

// Rises in big steps, so that mixes of the same two sides nearly always agree on it.
std::uint64_t least_large_size(const std::vector<PackageLayer>& packages) {
  constexpr std::uint64_t beyond_any_package = 1024 * gibibyte;
  std::uint64_t size = mebibyte;
  const auto is_large = [&](const PackageLayer& package) { return package.size >= size; };
  while (size < beyond_any_package && std::count_if(packages.begin(), packages.end(), is_large) > most_large_packages) {
    size *= 4;
  }
  return size;
}

std::uint64_t bin_of(const std::string& name, std::size_t package_count) {
  const std::uint64_t bins = package_count <= 400 ? 32 : 96;
  return *parse_number(sha256(name).substr(0, 8), 16) % bins;
}

}  // namespace

void link_tree(const fs::path& from, const fs::path& into) {
  for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
    const fs::path target = into / entry.path().filename();
    const bool is_folder = !entry.is_symlink() && entry.is_directory();
    const auto make = [&] {
      return is_folder ? ::mkdir(target.c_str(), 0700) : ::link(entry.path().c_str(), target.c_str());
    };
    if (const int made = make(); made == 0 || errno != EEXIST) {
      check(made, "make {}", target.native());
    } else if (!is_folder || !fs::is_directory(fs::symlink_status(target))) {
      remove_tree(target);
      check(make(), "make {}", target.native());
    }
    if (!is_folder) continue;
    fs::permissions(target, entry.status().permissions() | fs::perms::owner_all);
    link_tree(entry.path(), target);
  }
}

Strings merged_layers(Store& store, const std::vector<PackageLayer>& packages) {
  const std::uint64_t large = packages.size() <= most_unmerged ? 0 : least_large_size(packages);
  std::map<std::uint64_t, std::vector<fs::path>> bins;
  Strings alone;
  for (const PackageLayer& package : packages) {
    if (package.size >= large || package.keeps_order) {
      alone.push_back(package.folder);
    } else {
      bins[bin_of(package.name, packages.size())].push_back(package.folder);
    }
  }
  Strings layers;
  for (const auto& bin : bins) {
    const std::vector<fs::path>& members = bin.second;
    const auto link_members = [&](const fs::path& folder) {
      for (const fs::path& member : members) link_tree(member, folder);
    };
    layers.push_back(members.size() == 1 ? members.front() : store.layer({{"merged", members}}, link_members));
  }
  layers.insert(layers.end(), alone.begin(), alone.end());
  return layers;
}

}  // namespace reprobox::images

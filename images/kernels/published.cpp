#include "images/kernels/published.hpp"

#include <algorithm>
#include <map>

#include "images/apt/control.hpp"

namespace reprobox::images {
namespace {

// Oldest first.
const Strings& releases_with_kernels() {
  static const Strings codenames{"bullseye", "bookworm", "trixie", "forky", "sid"};
  return codenames;
}

// One release's package lists.
class KernelLists {
 public:
  KernelLists(Context& context, const DebianRelease& release, const std::string& arch, const OfficialImage& official)
      : apt_(context, release, arch, official) {
    apt_.load_lists();
  }

  Strings image_names() { return split(apt_.run({"apt-cache", "pkgnames", "--", "linux-image-"}).out); }

  // The newest version of each.
  Packages show(Strings names) {
    if (names.empty()) return {};
    names.insert(names.begin(), {"apt-cache", "show", "--no-all-versions", "--"});
    Packages packages;
    for (const Stanza& stanza : read_stanzas(apt_.run(names).out)) {
      packages.push_back(package_from(stanza));
      packages.back().details = Json::object();
      set_release_of(packages.back(), apt_.release().os());
    }
    return packages;
  }

  // A name without a version only depends on the kernel, and from Linux 6.19 the files are in further packages.
  Packages with_files(const std::string& name) {
    std::map<std::string, Package> found;
    for (Strings wanted{name}; !wanted.empty();) {
      for (const Package& package : show(std::exchange(wanted, {}))) {
        if (!found.emplace(package.name, package).second) continue;
        for (const std::string& clause : package.depends) {
          const std::string needed = split(clause).at(0);
          if (needed.starts_with("linux-image-") || needed.starts_with("linux-binary-") ||
              needed.starts_with("linux-modules-")) {
            wanted.push_back(needed);
          }
        }
      }
    }
    Packages packages;
    for (auto& [key, package] : found) {
      package.depends.clear();
      if (flavour_in(key) || !key.starts_with("linux-image-")) packages.push_back(package);
    }
    return packages;
  }

 private:
  AptClient apt_;
};

bool is_bootable_name(const std::string& name) { return !name.ends_with("-dbg") && !contains(name, "template"); }

std::string page_sizes_on_offer() {
  return "Debian's kernels have 4K pages on amd64, and on arm64 4K or, from debian:13 on, 16K. For another size, name "
         "your own kernel's .deb file.";
}

}  // namespace

Packages PublishedKernels::find(const KernelRequest& request) {
  const std::optional<DebianRelease> release = read_release(request.kernel);
  return release ? find_in_release(request, *release) : find_by_name(request);
}

Packages PublishedKernels::find_in_release(const KernelRequest& request, const DebianRelease& release) {
  for (const Flavour& flavour : flavours()) {
    if (flavour.arch != request.arch || flavour.page_size != request.page_size) continue;
    KernelLists lists(context_, release, request.arch, official_);
    const std::string name = "linux-image-" + flavour.name;
    if (std::ranges::count(lists.image_names(), name) > 0) return lists.with_files(name);
  }
  throw Error(
      Fault::environment,
      fmt::format("{} has no kernel with {} pages for {}", release.os(), exact_size(request.page_size), request.arch),
      page_sizes_on_offer());
}

Packages PublishedKernels::find_by_name(const KernelRequest& request) {
  Strings codenames{"bookworm", "trixie", "bullseye"};
  if (contains(request.kernel, "+deb14")) codenames = {"forky", "sid"};
  const std::string flavour = flavour_in(request.kernel).value_or("");
  Strings offers;
  for (const std::string& codename : codenames) {
    KernelLists lists(context_, {"debian", codename}, request.arch, official_);
    Strings names = lists.image_names();
    std::erase_if(names, [](const std::string& name) { return !is_bootable_name(name); });
    if (std::ranges::count(names, request.kernel) > 0) return lists.with_files(request.kernel);
    const auto is_alike = [&](const std::string& name) { return flavour_in(name) == flavour; };
    const bool has_flavour = std::ranges::any_of(names, is_alike);
    std::erase_if(names, [&](const std::string& name) {
      return has_flavour ? !is_alike(name) : flavour_in(name) != request.arch;
    });
    std::ranges::sort(names, [](const auto& a, const auto& b) { return compare_debian_versions(a, b) > 0; });
    if (!names.empty()) offers.push_back(fmt::format("debian:{} has {}.", codename, listed_briefly(names, 6)));
  }
  throw Error(Fault::environment, fmt::format("Debian serves no kernel {} for {}", request.kernel, request.arch),
              join(offers, "\n"));
}

Packages PublishedKernels::of_flavour(const std::string& flavour, const std::string& arch, const DebianRelease& one,
                                      const DebianRelease& other) {
  const Strings& codenames = releases_with_kernels();
  const auto place_of = [&](const DebianRelease& release) {
    return std::min(std::ranges::find(codenames, release.codename), codenames.end() - 1);
  };
  Packages all;
  for (auto at = std::min(place_of(one), place_of(other)); at <= std::max(place_of(one), place_of(other)); ++at) {
    KernelLists lists(context_, {"debian", *at}, arch, official_);
    Strings names = lists.image_names();
    std::erase_if(names, [&](const std::string& name) { return flavour_in(name) != flavour; });
    std::ranges::copy(lists.show(names), std::back_inserter(all));
  }
  return all;
}

Package PublishedKernels::busybox(const std::string& arch) {
  const Packages found = KernelLists(context_, {"debian", "bookworm"}, arch, official_).show({"busybox-static"});
  if (found.empty()) throw Error(Fault::machine, fmt::format("the mirror has no busybox-static for {}", arch));
  return found.front();
}

const Package& image_package(const Packages& kernel) {
  const auto names_it = [](const Package& package) { return flavour_in(package.name).has_value(); };
  auto found = std::ranges::find_if(kernel, names_it);
  if (found == kernel.end()) {
    found = std::ranges::find_if(kernel, [](const Package& package) { return package.name != "busybox-static"; });
  }
  if (found == kernel.end()) {
    throw Error(Fault::input, "the lock names a kernel without its package", "Write it again with `reprobox lock`.");
  }
  return *found;
}

}  // namespace reprobox::images

#include "images/kernels/kernels.hpp"

#include <algorithm>

#include "images/apt/apt.hpp"
#include "images/apt/deb.hpp"
#include "images/kernels/boot_files.hpp"
#include "images/pins/stored_file.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::images {
namespace {

constexpr int boot_files_recipe = 1;

Package own_kernel(const StoredFile& file, const KernelRequest& request, Store& store) {
  const fs::path deb = store.blob(file.sha256);
  const Stanza control = control_of(deb, store);
  if (const std::string arch = field_of(control, "Architecture"); arch != request.arch) {
    throw Error(Fault::environment, fmt::format("the kernel {} is for {}, and `arch` is {}", printable_line(file.name),
                                                printable_line(arch, 40), request.arch));
  }
  const Package package = package_from(control);
  return {package.name, package.version, "", file.sha256, file.text(), fs::file_size(deb)};
}

}  // namespace

void Kernels::adopt(const KernelPins& pins) {
  const std::scoped_lock guard(mutex_);
  for (const auto& [key, packages] : pins) pins_[key] = packages;
}

Packages Kernels::recent(const Json& question, const std::function<Packages()>& find) {
  const Json asked{"kernels", 1, question, configured("debian_mirror")};
  const auto max_age = context_.offline ? std::nullopt : std::optional<Seconds>(std::chrono::hours(24));
  if (const std::optional<Json> known = context_.store.recall(asked, max_age)) return known->get<Packages>();
  Packages found = find();
  context_.store.remember(asked, found);
  return found;
}

Packages Kernels::resolve(const KernelRequest& request) {
  if (std::ranges::count(flavours(), request.arch, &Flavour::arch) == 0) {
    throw Error(Fault::environment, fmt::format("there is no virtual machine for {}", request.arch),
                "`machine` and --in vm work on amd64 and arm64.");
  }
  const std::optional<StoredFile> file = read_stored_file(request.kernel);
  Packages packages = file ? Packages{own_kernel(*file, request, context_.store)}
                           : recent(request.key(), [&] { return published_.find(request); });
  packages.push_back(recent(request.arch, [&] { return Packages{published_.busybox(request.arch)}; }).at(0));
  std::ranges::sort(packages, {}, &Package::name);
  return packages;
}

Packages Kernels::pin(const KernelRequest& request) {
  const std::scoped_lock guard(mutex_);
  if (!pins_.contains(request.key())) pins_.emplace(request.key(), resolve(request));
  return pins_.at(request.key());
}

void Kernels::fetch(const KernelRequest& request) {
  const auto unnamed_release = []() -> DebianRelease {
    throw Error(Fault::input, "the lock does not say which release a kernel is from",
                "Write it again with `reprobox lock`.");
  };
  fetch_debs(pin(request), unnamed_release, request.arch, context_, official_);
}

fs::path Kernels::unpack(const KernelRequest& request) {
  const Packages packages = pin(request);
  const Json recipe{"kernel", boot_files_recipe, request.arch, request.page_size, digest_of(packages)};
  return context_.store.layer(recipe, [&](const fs::path& folder) {
    const Package& image = image_package(packages);
    progress::note(fmt::format("Getting the kernel {}, {}", image.name, format_size(image.size)));
    fetch(request);
    std::vector<fs::path> debs;
    for (const Package& package : packages) debs.push_back(context_.store.blob(package.sha256));
    extract_boot_files(debs, request, folder);
  });
}

Strings Kernels::from_one_to_other(const KernelRequest& one, const KernelRequest& other) {
  Package oldest = image_package(pin(one));
  Package newest = image_package(pin(other));
  const std::optional<std::string> flavour = flavour_in(oldest.name);
  if (!flavour || flavour != flavour_in(newest.name) || !release_of(oldest) || !release_of(newest)) return {};
  const auto is_older = [](const Package& a, const Package& b) {
    return compare_debian_versions(a.version, b.version) < 0;
  };
  const bool goes_back = is_older(newest, oldest);
  if (goes_back) std::swap(oldest, newest);

  const std::scoped_lock guard(mutex_);
  Packages all = recent({*flavour, one.arch, release_of(oldest)->os(), release_of(newest)->os()}, [&] {
    return published_.of_flavour(*flavour, one.arch, *release_of(oldest), *release_of(newest));
  });
  std::erase_if(all, [&](const Package& it) { return !is_older(oldest, it) || !is_older(it, newest); });
  std::ranges::stable_sort(all, is_older);
  Strings names{oldest.name};
  for (const Package& package : all) {
    if (package.name != newest.name) add_once(names, package.name);
  }
  names.push_back(newest.name);
  if (goes_back) std::ranges::reverse(names);
  return names;
}

}  // namespace reprobox::images

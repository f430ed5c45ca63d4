#include "runner/intake/capture/packages.hpp"

#include <algorithm>

#include "images/apt/release.hpp"
#include "runner/intake/capture/host_files.hpp"
#include "runner/intake/import/nearest.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::capture {
namespace {

std::string choose_os(Draft& draft) {
  const System system =
      read_os_release(small_file(is_regular("/etc/os-release") ? "/etc/os-release" : "/usr/lib/os-release"));
  if (!system.exact) {
    draft.comments["/os"] = "stands in for " + system.name;
    draft.replaced.push_back(fmt::format("{} stands in for {}", system.os, system.name));
  }
  draft.document["os"] = system.os;
  return system.os;
}

bool needs_no_deps(const Inventory& inventory) {
  std::map<std::string, std::string> versions;
  for (const auto& [id, package] : inventory.packages) {
    if (package.owner.manager == "pip") versions[package.owner.name] = package.owner.version;
  }
  return std::ranges::any_of(inventory.pythons.sites,
                             [&](const std::string& site) { return pip_versions_conflict(site, versions); });
}

// The command may have been hard to make fail, so an archive that cannot be asked does not lose the capture.
std::vector<Substitute> substitutes_from(images::Builder& builder, images::Request& request, const std::string& manager,
                                         Draft& draft) {
  if (!request.specs.contains(manager)) return {};
  try {
    if (builder.context().offline) throw Error(Fault::machine, "--offline was given");
    return replace_gone(builder, request, manager);
  } catch (const Error& error) {
    if (error.fault() == Fault::interrupt) throw;
    draft.unchecked.push_back(
        fmt::format("whether these {} versions are still served: {}", manager, first_line(error.what())));
    draft.comments[fmt::format("/packages/{}/0", manager)] = "as installed; the archive was not asked about these";
    return {};
  }
}

}  // namespace

System read_os_release(std::string_view text) {
  std::map<std::string, std::string> fields = images::os_release_fields(text);
  const std::optional<images::DebianRelease> release = images::release_in(text);
  return {.os = release ? release->os() : "debian:bookworm",
          .name = fields["PRETTY_NAME"].empty() ? "an unknown system" : fields["PRETTY_NAME"],
          .exact = release && release->vendor == fields["ID"]};
}

images::Request pin_packages(const Inventory& inventory, Draft& draft) {
  images::Request request{choose_os(draft), sandbox::host_arch()};
  for (const auto& [id, package] : inventory.packages)
    request.specs[package.owner.manager].push_back(package.owner.spec);
  const Pythons& pythons = inventory.pythons;
  if (!pythons.prefix.empty()) {
    request.specs["conda"].push_back("python=" + pythons.version);
    draft.replaced.push_back(
        fmt::format("conda-forge's Python {} stands in for {}", pythons.version, pythons.interpreter));
  }
  // pip needs the whole standard library, and so may a command whose imports were not seen.
  const bool needs_python = request.specs.contains("pip") || !pythons.sites.empty();
  if (needs_python && !pythons.in_conda() && !inventory.packages.contains("apt:python3"))
    request.specs["apt"].emplace_back("python3");
  if (needs_no_deps(inventory)) request.specs["pip"].emplace_back("--no-deps");
  return request;
}

Marks replace_unserved(images::Builder& builder, images::Request& request, Inventory& inventory, Draft& draft) {
  Marks marks;
  for (const std::string& manager : images::manager_names()) {
    for (const Substitute& substitute : substitutes_from(builder, request, manager, draft)) {
      if (substitute.given.empty()) {
        inventory.copy_instead(manager + ":" + substitute.name);
        draft.replaced.push_back(fmt::format("no archive has {}, so its files are taken instead", substitute.asked));
      } else {
        marks[substitute.given] = substitute.mark();
        draft.replaced.push_back(fmt::format("{} stands in for {}", substitute.given, substitute.asked));
      }
    }
  }
  return marks;
}

void write_packages(const images::Request& request, const Marks& marks, Draft& draft) {
  for (const auto& [manager, specs] : request.specs) {
    for (std::size_t index = 0; index < specs.size(); ++index) {
      const std::string place = fmt::format("/packages/{}/{}", manager, index);
      draft.document["packages"][manager].push_back(specs[index]);
      if (marks.contains(specs[index])) draft.comments[place] = marks.at(specs[index]);
      if (specs[index] == "--no-deps")
        draft.comments[place] = "these versions contradict each other, as they did there";
    }
  }
}

}  // namespace reprobox::capture

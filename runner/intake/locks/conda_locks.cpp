// conda-lock.yml and pixi.lock, which list the files of each platform.
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "images/pip/line.hpp"
#include "runner/formats/yaml/parse.hpp"
#include "runner/intake/locks/formats.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::locks {
namespace {

Json json_of(const yaml::Node& node) {
  if (node.is_null()) return nullptr;
  if (node.is_text()) return node.text;
  Json value = node.is_map() ? Json::object() : Json::array();
  for (const yaml::Node& item : node.items) (node.is_map() ? value[item.key] : value.emplace_back()) = json_of(item);
  return value;
}

std::string this_platform() {
  const std::string arch = sandbox::host_arch();
  return "linux-" + (arch == "amd64" ? "64" : arch == "arm64" ? "aarch64" : arch == "ppc64el" ? "ppc64le" : arch);
}

[[noreturn]] void refuse_platforms(const Strings& platforms) {
  throw Error(Fault::input,
              fmt::format("it has no packages for {}{}", this_platform(),
                          platforms.empty() ? "" : ", only for " + listed(platforms)),
              "Add that platform and lock again, or use a list of what was installed.");
}

void add_conda_file(LockFile& lock, const std::string& url) {
  static const RE2 file(R"(.*?([^/]+)/[^/]+/([^/]+)-([^-/]+)-([^-/]+)\.(?:conda|tar\.bz2)(?:#.*)?)");
  CondaPackage package{.url = url};
  if (!RE2::FullMatch(images::pip::percent_decoded(url), file, &package.channel, &package.name, &package.version,
                      &package.build)) {
    throw Error(Fault::input, fmt::format("`{}` is not the address of a conda package", without_logins(url)));
  }
  if (contains(url, "/pkgs/main/")) package.channel = "defaults";
  if (package.name == "python") lock.python = package.version;
  lock.conda.push_back(std::move(package));
}

// Many names are on PyPI too, for other software, so a row that does not say is not taken for either.
bool is_conda_row(const Json& entry) {
  const std::string manager = to_lower(text_at(entry, entry.contains("kind") ? "kind" : "manager"));
  if (manager == "conda" || manager == "pip" || manager == "pypi") return manager == "conda";
  throw Error(Fault::input, fmt::format("the manager of `{}` is neither conda nor pip", text_at(entry, "name")),
              "Use the file as its tool wrote it.");
}

// Also pixi's format up to version 3.
LockFile read_package_rows(const Json& document) {
  LockFile lock;
  Strings platforms;
  for (const Json& entry : document.at("package")) {
    add_once(platforms, text_at(entry, "platform"));
    if (text_at(entry, "platform") != this_platform()) continue;
    if (is_conda_row(entry)) {
      add_conda_file(lock, text_at(entry, "url"));
      continue;
    }
    Package& package = lock.pip.emplace_back(named_package(entry));
    if (const std::string url = text_at(member(entry, "source"), "url"); !url.empty()) set_url(package, url);
  }
  if (lock.pip.empty() && lock.conda.empty()) refuse_platforms(platforms);
  return lock;
}

Package pixi_package(const Json& entry, const std::string& location) {
  Package package = named_package(entry);
  if (location.starts_with("git+")) {
    set_locked_git(package, location);
  } else if (location.starts_with("direct+")) {
    set_url(package, location.substr(7));
  } else if (!images::pip::is_web_address(location)) {
    set_path(package, location, text_at(entry, "editable") == "true");
  }
  return package;
}

// From version 7 a platform may have a name of its own.
const Json& pixi_files(const Json& document, const Json& environment) {
  const Json& by_platform = member(environment, "packages");
  if (by_platform.contains(this_platform())) return by_platform[this_platform()];
  for (const Json& platform : member(document, "platforms")) {
    const std::string name = text_at(platform, "name");
    if (text_at(platform, "subdir") == this_platform() && by_platform.contains(name)) return by_platform[name];
  }
  Strings platforms;
  for (const auto& platform : by_platform.items()) platforms.push_back(platform.key());
  refuse_platforms(platforms);
}

}  // namespace

LockFile read_conda_lock(const std::string& name, const std::string& text) {
  return read_package_rows(json_of(yaml::parse(text, name)));
}

LockFile read_pixi(const std::string& name, const std::string& text) {
  const Json document = json_of(yaml::parse(text, name));
  if (document.contains("package")) return read_package_rows(document);
  std::map<std::string, const Json*> wheels;
  for (const Json& entry : member(document, "packages")) {
    for (const char* key : {"pypi", "url", "path"}) {
      if (entry.contains(key)) wheels[text_at(entry, key)] = &entry;
    }
  }
  // Environments are solved apart, so one is taken: the first of these, else the first of all.
  const Json& environments = document.at("environments");
  const Strings usual{"test", "tests", "dev", "default"};
  const auto chosen = std::ranges::find_if(
      usual, [&](const std::string& key) { return !member(member(environments, key), "packages").empty(); });
  if (environments.empty()) refuse_platforms({});
  LockFile lock;
  for (const Json& file : pixi_files(document, chosen == usual.end() ? environments.front() : environments[*chosen])) {
    const std::string conda = text_at(file, "conda"), wheel = text_at(file, "pypi");
    // Any other conda entry is a folder or repository that pixi builds.
    if (conda.ends_with(".conda") || conda.ends_with(".tar.bz2")) add_conda_file(lock, conda);
    if (wheel.empty()) continue;
    if (!wheels.contains(wheel))
      throw Error(Fault::input, fmt::format("{} is needed, but has no entry", without_logins(wheel)));
    lock.pip.push_back(pixi_package(*wheels[wheel], wheel));
  }
  return lock;
}

}  // namespace reprobox::locks

#include "images/pip/pip.hpp"

#include <algorithm>

#include "images/merge/merge.hpp"
#include "images/pins/stored_file.hpp"
#include "images/pip/requirements.hpp"
#include "images/pip/resolver.hpp"
#include "images/pip/version.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images {
namespace pip {
namespace {

std::map<std::string, Strings> ask_releases(HostPip& host, const Strings& names) {
  Strings normal(names.size());
  std::ranges::transform(names, normal.begin(), normal_name);
  const Json answer = host.ask({{"task", "releases"}, {"names", normal}}).at("releases");
  std::map<std::string, Strings> releases;
  for (const std::string& name : names) releases[name] = answer.at(normal_name(name));
  return releases;
}

Json detail(const Package& package, const char* key) {
  return package.details.contains(key) ? package.details[key] : Json();
}

std::string minor_release(const std::optional<std::string>& version) {
  Strings parts = split(version.value_or(""), ".");
  parts.resize(2);
  return join(parts, ".");
}

class Pip final : public Manager {
 public:
  explicit Pip(Context& context) : context_(context), host_(context), installer_(context) {}

  std::string name() const override { return "pip"; }

  void read_specs(const Strings& specs, const Locate& locate, Request& request) override {
    add(read_requirements(specs, locate, context_.store), request);
  }

  void read_file(const fs::path& file, const Locate& locate, Request& request) override {
    add(read_requirements_file(file, locate, context_.store), request);
  }

  std::string name_in(std::string_view spec) const override {
    if (is_option_line(spec)) return "";
    const Requirement requirement = parse_requirement(std::string(spec));
    if (!requirement.name.empty()) return normal_name(requirement.name);
    const std::string file = fs::path(requirement.location.substr(0, requirement.location.find('#'))).filename();
    return normal_name(file.substr(0, file.ends_with(".whl") ? file.find('-') : file.rfind('-')));
  }

  std::string spec_of(const Package& package) const override {
    const std::string pin =
        fmt::format("{}{}{}", package.name, is_version(package.version) ? "==" : "===", package.version);
    if (package.build.empty() || package.sha256.empty()) return package.version.empty() ? package.name : pin;
    const Json origin = detail(package, "origin");
    if (origin == "store" || origin == "url") {
      return package.name + " @ " + StoredFile{package.sha256, package.file}.text();
    }
    return fmt::format("{} --hash=sha256:{}", pin, package.sha256);
  }

  Packages resolve(const Request& request, const Beneath& beneath) override {
    const auto specs = request.specs.find(name());
    if (specs == request.specs.end() || specs->second.empty()) return {};
    host_.learn_sources(specs->second);
    const Python python = find_python(beneath, context_);
    Resolver resolver{context_, host_, installer_, python, request.as_of};
    return resolver.resolve(specs->second);
  }

  void fetch(const Packages& packages, const Beneath&) override { host_.fetch(packages); }

  void install(const Packages& packages, const Beneath& beneath, Image& image) override {
    if (packages.empty()) return;
    const Python python = find_python(beneath, context_);
    for (const std::string& layer : installer_.ground_layers(packages, python)) image.layers.push_back(layer);
    const Strings folders = installer_.package_layers(packages, python);
    std::vector<PackageLayer> layers(packages.size());
    for (std::size_t i = 0; i < packages.size(); ++i) layers[i] = {packages[i].name, packages[i].size, folders[i]};
    for (const std::string& layer : merged_layers(context_.store, layers)) image.layers.push_back(layer);
  }

  Strings releases(const std::string& name, const Beneath&) override {
    const Strings all = ask_releases(host_, {name}).at(name);
    Strings finals = all;
    std::erase_if(finals, pip::is_prerelease);
    return finals.empty() ? all : finals;
  }

  std::map<std::string, Packages> published(const Strings& names, const Beneath&) override {
    std::map<std::string, Packages> found;
    for (const auto& [package, versions] : ask_releases(host_, names)) {
      for (const std::string& version : versions) found[package].push_back({package, version});
    }
    return found;
  }

  bool is_prerelease(std::string_view version) const override { return pip::is_prerelease(version); }

  int compare(std::string_view version, std::string_view other) const override {
    return compare_versions(version, other);
  }

  std::vector<Strings> unmet(const Package& package, const PackagesByName& installed) const override {
    const Json from_beneath = detail(package, "beneath");
    std::vector<Strings> broken;
    for (const std::string& dependency : package.depends) {
      const std::size_t end = std::min(dependency.find_first_of("<>=!~"), dependency.size());
      const std::string needed = dependency.substr(0, end);
      const auto found = installed.find(needed);
      const bool met = found == installed.end()
                           ? std::find(from_beneath.begin(), from_beneath.end(), needed) != from_beneath.end()
                           : satisfies(found->second->version, dependency.substr(end));
      if (!met) broken.push_back({needed});
    }
    return broken;
  }

  bool fits(const Package& package, const Pins& from, const Pins& onto) const override {
    const std::optional<std::string> python = pinned_python(onto);
    if (python && !suits(package, *python, onto.arch)) return false;
    if (package.build.ends_with("-none-any")) return true;
    // A wheel's glibc and a source package's build tools were chosen for `from`.
    const bool same_python = minor_release(pinned_python(from)) == minor_release(python);
    return from.os == onto.os && from.arch == onto.arch && (same_python || package.build != "source");
  }

  Strings owners(const Strings& paths, const Packages& packages, const Beneath& beneath) override {
    if (packages.empty()) return {};
    const Strings layers = installer_.package_layers(packages, find_python(beneath, context_));
    Strings names;
    for (std::size_t i = 0; i < packages.size(); ++i) {
      const auto holds = [&](const fs::path& path) {
        std::error_code unreadable;
        return fs::is_regular_file(fs::symlink_status(layers[i] / path.lexically_normal().relative_path(), unreadable));
      };
      if (std::ranges::any_of(paths, holds)) names.push_back(packages[i].name);
    }
    return names;
  }

 private:
  void add(const Strings& specs, Request& request) {
    host_.learn_sources(specs);
    for (const std::string& spec : specs) add_once(request.specs[name()], spec);
  }

  Context& context_;
  HostPip host_;
  Installer installer_;
};

}  // namespace
}  // namespace pip

std::unique_ptr<Manager> make_pip(Context& context) { return std::make_unique<pip::Pip>(context); }

}  // namespace reprobox::images

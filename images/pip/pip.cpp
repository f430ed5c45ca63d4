#include "images/pip/pip.hpp"

#include <algorithm>
#include <set>

#include "images/merge/merge.hpp"
#include "images/merge/overlaps.hpp"
#include "images/pins/host_system.hpp"
#include "images/pins/stored_file.hpp"
#include "images/pip/head_start.hpp"
#include "images/pip/install_order.hpp"
#include "images/pip/pinning.hpp"
#include "images/pip/requirements.hpp"
#include "images/pip/resolver.hpp"
#include "images/pip/source_folder.hpp"
#include "images/pip/venv.hpp"
#include "images/pip/version.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images {
namespace pip {
namespace {

// The side is part of the question, so that a list from the store is never older than the side's own releases.
std::map<std::string, Strings> ask_releases(HostPip& host, const Strings& names, const Pins& side) {
  Strings normal(names.size());
  std::ranges::transform(names, normal.begin(), normal_name);
  const std::string digest = side.packages.contains("pip") ? digest_of(side.packages.at("pip")) : "";
  const Json question{{"task", "releases"}, {"names", normal}, {"side", digest}};
  const Json answer = host.ask_or_recall(question, std::chrono::minutes(15)).at("releases");
  std::map<std::string, Strings> releases;
  for (const std::string& name : names) releases[name] = answer.at(normal_name(name));
  return releases;
}

Json detail(const Package& package, const char* key) {
  return package.details.contains(key) ? package.details[key] : Json();
}

std::string minor_release(const std::optional<Interpreter>& python) {
  Strings parts = split(python ? python->version : "", ".");
  parts.resize(2);
  return join(parts, ".");
}

class Pip final : public Manager {
 public:
  explicit Pip(Context& context) : context_(context), host_(context), installer_(context), overlaps_(context.store) {}

  std::string name() const override { return "pip"; }

  void read_specs(const Strings& specs, const Locate& locate, Request& request) override {
    add(read_requirements(specs, locate, context_.store), request);
  }

  void read_file(const fs::path& file, const Locate& locate, Request& request) override {
    add(read_requirements_file(file, locate, context_.store), request);
  }

  std::string name_in(std::string_view spec) const override { return project_named_in(spec); }

  std::string spec_of(const Package& package) const override {
    const std::string pin =
        fmt::format("{}{}{}", package.name, is_version(package.version) ? "==" : "===", package.version);
    if (package.build.empty() || package.sha256.empty()) return package.version.empty() ? package.name : pin;
    if (is_given_as_file(package)) {
      return text_of(Requirement{.name = package.name,
                                 .location = StoredFile{package.sha256, package.file}.text(),
                                 .subdirectory = subdirectory_of(package)});
    }
    return fmt::format("{} --hash=sha256:{}", pin, package.sha256);
  }

  Strings pinned(Strings specs, const Pin& pin) const override { return with_pin(specs, pin); }

  Packages resolve(const Request& request, const Beneath& beneath) override {
    return resolve_near(request, {}, beneath);
  }

  Packages resolve_near(const Request& request, const Packages& earlier, const Beneath& beneath) override {
    const auto specs = request.specs.find(name());
    if (specs == request.specs.end() || specs->second.empty()) return {};
    host_.learn_sources(specs->second);
    std::optional<HeadStart> head_start;
    if (earlier.empty() && !context_.offline) head_start.emplace(host_, beneath.pins, specs->second, request.as_of);
    const Python python = find_python(beneath, context_);
    head_start.reset();
    return Resolver(context_, host_, installer_, python, specs->second, request.as_of, earlier).resolve();
  }

  Package with_build_tool(const Package& source, const Package& tool, const Request& request,
                          const Beneath& beneath) override {
    const Strings sources = request.specs.contains(name()) ? request.specs.at(name()) : Strings{};
    const Strings specs =
        with_pin(sources, {.name = tool.name, .spec = spec_of(tool), .installed = false, .builds = true});
    const Python python = find_python(beneath, context_);
    const Packages earlier{source};
    return Resolver(context_, host_, installer_, python, specs, request.as_of, earlier).with_new_tools(source);
  }

  void fetch(const Packages& packages, const Beneath&) override { host_.fetch(packages); }

  void install(const Packages& packages, const Beneath& beneath, Image& image) override {
    if (packages.empty()) return;
    const Python python = find_python(beneath, context_);
    for (const std::string& layer : installer_.ground_layers(packages, python)) image.layers.push_back(layer);
    const Packages ordered = in_install_order(packages);
    const Strings folders = installer_.package_layers(ordered, python);
    std::vector<PackageLayer> layers(ordered.size());
    for (std::size_t i = 0; i < ordered.size(); ++i) layers[i] = {ordered[i].name, ordered[i].size, folders[i]};
    for (const Overlap& overlap : layers.size() > most_unmerged ? overlaps_.find(folders) : std::vector<Overlap>{}) {
      layers[overlap.lower].keeps_order = layers[overlap.upper].keeps_order = true;
    }
    for (const std::string& layer : merged_layers(context_.store, layers)) image.layers.push_back(layer);
  }

  Strings releases(const std::string& name, const Beneath& beneath) override {
    const Strings all = ask_releases(host_, {name}, beneath.pins).at(name);
    Strings finals = all;
    std::erase_if(finals, pip::is_prerelease);
    return finals.empty() ? all : finals;
  }

  std::map<std::string, Packages> published(const Strings& names, const Beneath& beneath) override {
    std::map<std::string, Packages> found;
    for (const auto& [package, versions] : ask_releases(host_, names, beneath.pins)) {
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
      const std::string needed = needed_name(dependency);
      const auto found = installed.find(needed);
      const bool met = found == installed.end()
                           ? std::find(from_beneath.begin(), from_beneath.end(), needed) != from_beneath.end()
                           : satisfies(found->second->version, dependency.substr(needed.size()));
      if (!met) broken.push_back({needed});
    }
    return broken;
  }

  bool fits(const Package& package, const Pins& from, const Pins& onto) const override {
    const std::optional<Interpreter> python = python_on(onto);
    if (python && !suits(package, *python)) return false;
    if (package.build.ends_with("-none-any")) return true;
    // A wheel's glibc and a source package's build tools were chosen for `from`.
    const bool same_python = minor_release(python_on(from)) == minor_release(python);
    const bool same_system = from.os == onto.os || (is_host(from.os) && is_host(onto.os));
    return same_system && from.arch == onto.arch && (same_python || package.build != "source");
  }

  Strings owners(const Strings& paths, const Packages& packages, const Beneath& beneath) override {
    if (packages.empty()) return {};
    const Packages ordered = in_install_order(packages);
    const Strings layers = installer_.package_layers(ordered, find_python(beneath, context_));
    std::set<std::string> names;
    for (const fs::path path : paths) {
      const auto holder = std::find_if(layers.rbegin(), layers.rend(), [&](const std::string& layer) {
        std::error_code unreadable;
        return fs::is_regular_file(fs::symlink_status(layer / path.lexically_normal().relative_path(), unreadable));
      });
      if (holder != layers.rend()) names.insert(ordered[layers.rend() - holder - 1].name);
    }
    return {names.begin(), names.end()};
  }

  std::vector<SharedFiles> shared_files(const Packages& packages, const Beneath& beneath) override {
    const Packages ordered = in_install_order(packages);
    std::vector<SharedFiles> shared;
    for (Overlap& overlap : overlaps_.find(installer_.package_layers(ordered, find_python(beneath, context_)))) {
      shared.push_back({ordered[overlap.upper].name, ordered[overlap.lower].name, std::move(overlap.paths)});
    }
    return shared;
  }

 private:
  std::optional<Interpreter> python_on(const Pins& pins) const {
    const std::string interpreter = host_python(pins.os);
    if (interpreter.empty()) return pinned_python(pins);
    context_.grants.require("host", "running " + interpreter);
    return interpreter_of({{.arch = pins.arch}, venv_facts(interpreter)});
  }

  void add(const Strings& specs, Request& request) {
    host_.learn_sources(specs);
    for (const std::string& spec : specs) add_once(request.specs[name()], spec);
  }

  Context& context_;
  HostPip host_;
  Installer installer_;
  OverlapFinder overlaps_;
};

}  // namespace
}  // namespace pip

std::unique_ptr<Manager> make_pip(Context& context) { return std::make_unique<pip::Pip>(context); }

bool is_project_folder(std::string_view file_name) {
  return file_name == pip::packed_folder || file_name == pip::packed_checkout;
}

bool builds_with_git(const Strings& specs) {
  return std::ranges::any_of(specs, [](const std::string& spec) {
    return stored_file_in(spec).value_or(StoredFile{}).name == pip::packed_checkout;
  });
}

}  // namespace reprobox::images

#include "images/conda/installer.hpp"

#include <fcntl.h>

#include <algorithm>

#include "images/archive/folder_as_root.hpp"
#include "images/conda/package_file.hpp"
#include "images/conda/scripts.hpp"
#include "images/merge/merge.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/parallel.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::images::conda {
namespace {

constexpr int layer_recipe_version = 1;
constexpr unsigned most_unpacking_threads = 8;

std::string site_packages_of(const Package& python) {
  Strings numbers = split(python.version, ".");
  numbers.resize(2);
  const bool free_threaded = contains(python.build, "_cp3") && python.build.ends_with('t');
  return fmt::format("lib/python{}.{}{}/site-packages", numbers[0], numbers[1], free_threaded ? "t" : "");
}

class Layering {
 public:
  Layering(Context& context, const Packages& packages, Image beneath)
      : context_(context), packages_(packages), python_(std::move(beneath)) {
    // The interpreter needs only libc, so a change to any other package leaves every .pyc as it is.
    for (const Package& package : packages) {
      if (package.name == "python") site_packages_ = site_packages_of(package);
    }
    for (const Package& package : packages) {
      const bool is_interpreter = package.name == "python" || package.name == "libpython";
      if (is_interpreter && !is_noarch_python(package)) python_.layers.push_back(layer_of(package));
    }
  }

  std::vector<PackageLayer> layers() const {
    std::vector<const Package*> missing;
    for (const Package& package : packages_) {
      if (!context_.store.has_layer(recipe_of(package))) missing.push_back(&package);
    }
    if (missing.size() > 1) make_all(missing);
    std::vector<PackageLayer> layers;
    layers.reserve(packages_.size());
    for (const Package& package : packages_) layers.push_back({package.name, package.size, layer_of(package)});
    return layers;
  }

 private:
  // A noarch layer holds what its Python wrote, so it is kept apart from those of every other Python.
  Json recipe_of(const Package& package) const {
    Json recipe = {{"conda", layer_recipe_version},
                   {"package", {package.name, package.version, package.build, package.sha256}}};
    if (is_noarch_python(package)) recipe["python"] = {python_.layers, python_.host_root, site_packages_};
    return recipe;
  }

  fs::path layer_of(const Package& package) const {
    if (is_noarch_python(package) && site_packages_.empty()) {
      throw Error(Fault::environment, package.name + " is a Python package, and there is no Python from conda",
                  "Add python to the conda packages.");
    }
    return context_.store.layer(recipe_of(package), [&](const fs::path& layer) {
      interrupt::stop_if_asked();
      progress::status("Unpacking " + package.name + " " + package.version);
      lay_out_package(context_.store, package, site_packages_, layer);
      if (is_noarch_python(package)) compile_python(context_, python_, layer, site_packages_);
      progress::status("");
    });
  }

  void make_all(std::vector<const Package*> missing) const {
    std::sort(missing.begin(), missing.end(), [](auto* one, auto* other) { return one->size > other->size; });
    for_each_index(missing.size(), threads_up_to(most_unpacking_threads),
                   [&](std::size_t index) { layer_of(*missing[index]); });
  }

  Context& context_;
  const Packages& packages_;
  Image python_;  // what lies beneath, and the interpreter
  std::string site_packages_;
};

}  // namespace

void install_packages(Context& context, const Packages& packages, Image& image) {
  const std::vector<PackageLayer> layers = Layering(context, packages, image).layers();
  for (std::string& layer : merged_layers(context.store, layers)) {
    image.layers.push_back(std::move(layer));
  }
  std::string& path = image.variables["PATH"];
  path = fmt::format("{}/bin{}{}", prefix, path.empty() ? "" : ":", path);
  image.variables["CONDA_PREFIX"] = prefix;
  run_post_link_scripts(context, packages, layers, image);
  activate(context, layers, image);
}

Strings owners_of(Context& context, const Packages& packages, const Image& beneath, const Strings& paths) {
  std::map<std::string, std::string> owner_of;
  for (const std::string& path : paths) {
    if (is_beneath(path, prefix)) owner_of[fs::path(path).lexically_normal().lexically_relative(prefix)];
  }
  if (owner_of.empty()) return {};
  for (const PackageLayer& layer : Layering(context, packages, beneath).layers()) {
    const FolderAsRoot tree(prefix_in(layer.folder));
    for (auto& [file, owner] : owner_of) {
      const Fd found = tree.open(file, O_PATH | O_NOFOLLOW);
      if (found && !tree.open(file, O_PATH | O_NOFOLLOW | O_DIRECTORY)) owner = layer.name;
    }
  }
  Strings owners;
  for (const std::string& path : paths) {
    const std::string& owner = owner_of[fs::path(path).lexically_normal().lexically_relative(prefix)];
    if (!owner.empty()) add_once(owners, owner);
  }
  return owners;
}

}  // namespace reprobox::images::conda

#include "images/pip/installer.hpp"

#include "images/pip/host_pip.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/parallel.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::embedded {
std::string_view pip_inside_build();
std::string_view pip_inside_install();
std::string_view pip_inside_remove();
}  // namespace reprobox::embedded

namespace reprobox::images::pip {
namespace {

constexpr const char* tools_site = "/reprobox/tools/lib/python/site-packages";

Json recipe_for(std::string_view script, const Python& python, const Json& input) {
  return {{"pip_script", sha256(script)}, {"python", python.identity()}, {"input", input}};
}

}  // namespace

fs::path Installer::call_hook(const std::string& hook, const Package& source, const Python& python) {
  const std::string_view script = embedded::pip_inside_build();
  const Json backend = source.details.value("backend", Json());
  const Json input{hook, source.sha256, source.file, backend, build_tools(source)};
  return context_.store.layer(recipe_for(script, python, input), [&](const fs::path& folder) {
    sandbox::Spec spec = script_spec(python, context_, script, {hook, source.file, json_text(backend), tools_site},
                                     context_.store.blob(source.sha256), folder);
    for (const std::string& layer : layers_of(build_tools(source), python, tools_site)) spec.layers.push_back(layer);
    if (hook == "build_wheel") progress::note(fmt::format("Building {} in the sandbox", source.file));
    run_script(spec, context_, "build " + source.file,
               "The build has no network, and only the manifest's apt and conda packages. A C extension needs gcc, "
               "libc6-dev and, without conda, python3-dev. The line --prefer-binary takes an older wheel instead.");
  });
}

Strings Installer::further_build_requirements(const Package& source, const Python& python) {
  const Json answer = answer_left_in(call_hook("get_requires_for_build_wheel", source, python));
  Strings requirements;
  for (const Json& item : answer) requirements.push_back(item.is_string() ? item.get<std::string>() : item.dump());
  return requirements;
}

fs::path Installer::build_wheel(const Package& source, const Python& python) {
  const fs::path folder = call_hook("build_wheel", source, python);
  const Json name = answer_left_in(folder);
  return file_left_in(folder, name.is_string() ? name.get<std::string>() : "*.whl");
}

std::string Installer::layer_of(const Package& package, const Python& python, const std::string& site) {
  const std::string key = json_text({package.sha256, site, python.executable(), python.facts.at("abi")});
  if (const std::scoped_lock lock(mutex_); made_.contains(key)) return made_[key];

  if (!suits(package, python.facts.at("version"), python.image.arch)) {
    throw Error(Fault::environment, fmt::format("{} is not made for Python {} on {}", package.file,
                                                python.facts.at("version").get<std::string>(), python.image.arch));
  }
  const bool is_source = !package.file.ends_with(".whl");
  const std::string built = is_source ? build_wheel(package, python).string() : "";
  const std::string_view script = embedded::pip_inside_install();
  const Json recipe = recipe_for(script, python, {package.sha256, built, site});
  std::string layer = context_.store.layer(recipe, [&](const fs::path& folder) {
    progress::status("Installing " + package.file);
    const fs::path wheel = is_source ? fs::path(built) : context_.store.blob(package.sha256);
    run_script(script_spec(python, context_, script, {site}, wheel, folder), context_, "install " + package.file);
    progress::status("");
  });
  // What was compiled here may be bound to the libraries beneath it.
  if (is_source && !built.ends_with("-none-any.whl")) return layer;
  const std::scoped_lock lock(mutex_);
  return made_.try_emplace(key, layer).first->second;
}

Strings Installer::layers_of(const Packages& packages, const Python& python, const std::string& site) {
  Strings layers(packages.size());
  constexpr std::size_t most_sandboxes = 8;
  for_each_index(packages.size(), threads_up_to(most_sandboxes),
                 [&](std::size_t index) { layers[index] = layer_of(packages[index], python, site); });
  return layers;
}

Strings Installer::package_layers(const Packages& packages, const Python& python) {
  return layers_of(packages, python, python.site());
}

Strings Installer::ground_layers(const Packages& packages, const Python& python) {
  // A version in another folder is only shadowed, as pip leaves it.
  Strings replaced;
  const Json& installed = python.facts.at("installed");
  for (const Package& package : packages) {
    if (!installed.contains(package.name)) continue;
    const fs::path info = installed[package.name].at("info").get<std::string>();
    if (info.parent_path() == python.site()) replaced.push_back(info);
  }
  Strings layers;
  if (!replaced.empty()) {
    const std::string_view script = embedded::pip_inside_remove();
    layers.push_back(context_.store.layer(recipe_for(script, python, replaced), [&](const fs::path& folder) {
      sandbox::Spec spec = script_spec(python, context_, script, replaced);
      spec.keep_writes_in = folder;
      run_script(spec, context_, "remove the versions that the pip packages replace");
    }));
  }
  if (!python.facts.at("has_python_command").get<bool>()) {
    layers.push_back(context_.store.layer({{"python_command", python.executable()}}, [&](const fs::path& folder) {
      fs::path bin = folder;
      for (const char* name : {"usr", "local", "bin"}) {
        fs::create_directory(bin /= name);
        fs::permissions(bin, fs::perms{0755});
      }
      fs::create_symlink(python.executable(), bin / "python");
    }));
  }
  return layers;
}

}  // namespace reprobox::images::pip

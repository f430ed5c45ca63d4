#include "images/pip/installer.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "images/pip/install_order.hpp"
#include "images/pip/venv.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/parallel.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/sha256.hpp"
#include "sandbox/base/step.hpp"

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
  const Strings tools = layers_of(in_install_order(build_tools(source)), python, tools_site);
  const Json recipe = recipe_for(script, python, {hook, source.sha256, source.file, backend, tools});
  return context_.store.layer(recipe, [&](const fs::path& folder) {
    const std::string key = json_text(recipe);
    if (const std::scoped_lock lock(mutex_); failed_builds_.contains(key)) {
      const BuildFailure& failure = failed_builds_.at(key);
      throw BuildFailure(failure, "pip:" + source.name, failure.outcome());  // while resolving, it had no name yet
    }
    sandbox::Spec spec = script_spec(python, context_, script, {hook, source.file, json_text(backend), tools_site},
                                     context_.store.blob(source.sha256), folder);
    spec.layers.insert(spec.layers.end(), tools.begin(), tools.end());
    std::optional<TemporaryFolder> copies;
    if (is_venv(python) && context_.launcher.throw_away() == sandbox::ThrowAway::copy)
      do_without_namespaces(spec, copies.emplace(context_.store.scratch()).path());
    const progress::Step step("Building " + source.file);
    if (const std::scoped_lock lock(mutex_); hook == "build_wheel" && announced_.insert(source.file).second)
      progress::note(fmt::format("Building {} in the sandbox", source.file));
    try {
      run_build(spec, context_, source);
    } catch (const BuildFailure& failure) {
      const std::scoped_lock lock(mutex_);
      failed_builds_.try_emplace(key, failure);
      throw;
    }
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

// `built` is the wheel that was made of a source package.
std::string Installer::install_wheel(const Package& package, const std::string& built, const Python& python,
                                     const std::string& site) {
  const std::string_view script = embedded::pip_inside_install();
  return context_.store.layer(recipe_for(script, python, {package.sha256, built, site}), [&](const fs::path& folder) {
    const progress::Step step("Installing " + package.file);
    const fs::path wheel = built.empty() ? context_.store.blob(package.sha256) : fs::path(built);
    if (is_venv(python)) {
      unpack_wheel(wheel, site, site == tools_site ? "/usr/bin/env python" : python.executable(), folder);
    } else {
      run_script(script_spec(python, context_, script, {site}, wheel, folder), context_, "install " + package.file);
    }
  });
}

std::string Installer::layer_of(const Package& package, const Python& python, const std::string& site) {
  const std::string key = json_text({package.sha256, site, python.executable(), python.facts.at("abi")});
  if (const std::scoped_lock lock(mutex_); made_.contains(key)) return made_[key];

  if (const Interpreter interpreter = interpreter_of(python); !suits(package, interpreter)) {
    throw Error(Fault::environment,
                fmt::format("{} is not made for {}Python {} on {}", package.file,
                            interpreter.free_threaded ? "free-threaded " : "", interpreter.version, interpreter.arch));
  }
  if (!package.file.ends_with(".whl")) {
    const fs::path built = build_wheel(package, python);
    if (is_unbuilt(package)) {
      progress::warn(package.file + " did not build when it was locked, so packages that it needs may be missing");
    }
    return install_wheel(package, built, python, site);
  }
  const std::string layer = install_wheel(package, "", python, site);
  const std::scoped_lock lock(mutex_);
  return made_.try_emplace(key, layer).first->second;
}

Strings Installer::layers_of(const Packages& packages, const Python& python, const std::string& site) {
  Strings layers(packages.size());
  const progress::Step step("Installing pip packages");
  constexpr std::size_t most_sandboxes = 8;
  std::vector<std::size_t> largest_first(packages.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater(), [&](std::size_t index) { return packages[index].size; });
  for_each_index(packages.size(), threads_up_to(most_sandboxes), [&](std::size_t turn) {
    const std::size_t index = largest_first[turn];
    layers[index] = layer_of(packages[index], python, site);
  });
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

#include "images/conda/scripts.hpp"

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "images/archive/folder_as_root.hpp"
#include "images/conda/package_file.hpp"
#include "images/conda/version.hpp"
#include "images/store/free_space.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images::conda {
namespace {

constexpr Seconds longest_script{3600};

// Packages write their scripts for bash, whatever their first line says.
constexpr std::string_view find_shell = "shell=$(command -v bash || echo sh)\n";
constexpr std::string_view source_activation_scripts =
    R"(for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do [ -f "$script" ] && . "$script" >&2; done)";

sandbox::Outcome run_step(Context& context, sandbox::Spec spec) {
  spec.timeout = longest_script;
  spec.folder = "/";
  sandbox::Outcome outcome = context.launcher.run(spec);
  sandbox::require_started(outcome);
  if (outcome.kind != sandbox::Kind::pass) expect_free_space(outcome.out + outcome.err, context.store.cache_folder());
  return outcome;
}

std::string post_link_script(const std::string& package) { return "bin/." + package + "-post-link.sh"; }

bool layer_has(const PackageLayer& layer, const std::string& name) {
  std::error_code missing;
  return fs::exists(fs::symlink_status(prefix_in(layer.folder) / name, missing));
}

// Each after what it depends on, as far as cycles allow.
std::vector<const Package*> in_dependency_order(const Packages& packages) {
  PackagesByName waiting;
  for (const Package& package : packages) waiting[package.name] = &package;
  std::vector<const Package*> order;
  const std::function<void(const std::string&)> visit = [&](const std::string& name) {
    const auto node = waiting.extract(name);
    if (!node) return;
    for (const std::string& text : node.mapped()->depends) visit(text.substr(0, text.find_first_of(" =<>!~[")));
    order.push_back(node.mapped());
  };
  for (const Package& package : packages) visit(package.name);
  return order;
}

// etc/conda/env_vars.d holds JSON files of names and values.
void add_declared_variables(const PackageLayer& layer, Image& image) {
  const FolderAsRoot tree(prefix_in(layer.folder));
  const fs::path name = "etc/conda/env_vars.d";
  const Fd folder = tree.open(name, O_RDONLY | O_DIRECTORY);
  if (!folder) return;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(path_of(folder)), {})) {
    const Json declared = Json::parse(tree.read(name / file.filename(), mebibyte).value_or(""), nullptr, false);
    if (!declared.is_object()) continue;
    for (const auto& [variable, value] : declared.items()) {
      if (is_word(variable, "_") && value.is_string()) image.variables[variable] = value;
    }
  }
}

std::map<std::string, std::string> variables_after_activation(Context& context, const Image& image) {
  sandbox::Spec spec = spec_for(image, context);
  const std::string inner = fmt::format("{}; exec /usr/bin/env -0", source_activation_scripts);
  spec.command = {"/bin/sh", "-c", fmt::format("{}exec \"$shell\" -c {}", find_shell, shell_word(inner))};
  const sandbox::Outcome outcome = run_step(context, spec);
  if (outcome.kind != sandbox::Kind::pass || outcome.truncated || outcome.out.empty()) {
    throw Error(Fault::environment, "a conda package's activation script failed:\n" + last_lines(outcome.err, 10));
  }
  std::map<std::string, std::string> variables;
  for (const std::string& entry : split(outcome.out, {"\0", 1})) {
    const std::string name = entry.substr(0, entry.find('='));
    if (name != entry && is_word(name, "_")) variables[name] = entry.substr(name.size() + 1);
  }
  for (const char* name : {"_", "PWD", "OLDPWD", "SHLVL"}) variables.erase(name);  // the shell's own
  return variables;
}

}  // namespace

void compile_python(Context& context, const Image& python, const fs::path& layer, const std::string& site_packages) {
  const Fd folder = FolderAsRoot(prefix_in(layer)).open(site_packages, O_PATH | O_DIRECTORY);
  if (!folder) return;
  const std::string target = fs::path(prefix) / site_packages;
  sandbox::Spec spec = spec_for(python, context);
  spec.mounts = {{.host = fs::read_symlink(path_of(folder)), .target = target, .writable = true}};
  spec.command = {
      fs::path(prefix) / "bin/python", "-E", "-S", "-s", "-B", "-Wignore", "-m", "compileall", "-q", target};
  run_step(context, spec);
}

void run_post_link_scripts(Context& context, const Packages& packages, const std::vector<PackageLayer>& layers,
                           Image& image) {
  std::set<std::string> with_script;
  for (const PackageLayer& layer : layers) {
    if (layer_has(layer, post_link_script(layer.name))) with_script.insert(layer.name);
  }
  if (with_script.empty()) return;
  std::string script(find_shell);
  for (const Package* package : in_dependency_order(packages)) {
    if (!with_script.contains(package->name)) continue;
    const std::string path = shell_word((fs::path(prefix) / post_link_script(package->name)).string());
    const std::string number = package->build.substr(package->build.rfind('_') + 1);
    script += fmt::format(
        "PKG_NAME={0} PKG_VERSION={1} PKG_BUILDNUM={2} \"$shell\" -c {3} {4} || {{ echo The package is {0}. >&2; exit "
        "1; }}\n",
        shell_word(package->name), shell_word(package->version), parse_number(number).value_or(0),
        shell_word(fmt::format("{}; . \"$0\"", source_activation_scripts)), path);
  }
  const Json recipe = {{"conda post-link", script}, {"beneath", image.layers}, {"host", image.host_root}};
  image.layers.push_back(context.store.layer(recipe, [&](const fs::path& layer) {
    sandbox::Spec spec = spec_for(image, context);
    spec.variables.push_back(fmt::format("PREFIX={}", prefix));
    spec.command = {"/bin/sh", "-c", script};
    spec.keep_writes_in = layer;
    spec.installing = true;
    const sandbox::Outcome outcome = run_step(context, spec);
    if (outcome.kind == sandbox::Kind::pass) return;
    throw Error(Fault::environment, "a conda package's post-link script failed:\n" + last_lines(outcome.err, 10),
                "These scripts run with no network. Choose another build of that package.");
  }));
}

void activate(Context& context, const std::vector<PackageLayer>& layers, Image& image) {
  bool has_scripts = false;
  for (const PackageLayer& layer : layers) {
    if (!layer_has(layer, "etc/conda")) continue;
    add_declared_variables(layer, image);
    has_scripts = has_scripts || layer_has(layer, "etc/conda/activate.d");
  }
  if (!has_scripts) return;
  const Json question = {{"conda activation", image.layers}, {"host", image.host_root}, {"variables", image.variables}};
  if (const auto answer = context.store.recall(question)) {
    answer->get_to(image.variables);
    return;
  }
  image.variables = variables_after_activation(context, image);
  context.store.remember(question, image.variables);
}

}  // namespace reprobox::images::conda

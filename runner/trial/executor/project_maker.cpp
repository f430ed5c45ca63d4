#include "runner/trial/executor/project_maker.hpp"

#include "sandbox/base/progress.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox {
namespace {

constexpr Seconds longest_project_build{2 * 3600};

// The project is built once for all mixes that have the same build tools.
images::Pins with_build_tools_alone(images::Pins pins) {
  std::erase_if(pins.packages["pip"], [](const images::Package& package) { return package.file != build_tools_file; });
  return pins;
}

images::Pins without_build_tools(images::Pins pins) {
  std::erase_if(pins.packages["pip"], [](const images::Package& package) { return package.file == build_tools_file; });
  return pins;
}

// What the build left among the sources, such as extension modules.
void place_products(const fs::path& products, const fs::path& folder, sandbox::Spec& spec) {
  if (!fs::is_directory(fs::symlink_status(products))) return;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(products)) {
    if (!fs::is_regular_file(entry.symlink_status())) continue;
    spec.placements.push_back({sandbox::Placement::Kind::copy, folder / entry.path().lexically_relative(products),
                               entry.path(), static_cast<unsigned>(entry.status().permissions())});
  }
}

// What a trial changes in one view of its environment, it must change in the other too.
void repeat_changes(const Trial& trial, const fs::path& prefix, const fs::path& view, sandbox::Spec& spec) {
  std::vector<sandbox::Placement> changes;
  for (const std::string& path : trial.removed) changes.push_back({sandbox::Placement::Kind::absent, path});
  changes.insert(changes.end(), trial.placements.begin(), trial.placements.end());
  for (sandbox::Placement& change : changes) {
    if (!is_beneath(change.target, prefix)) continue;
    change.target = view / fs::path(change.target).lexically_relative(prefix);
    spec.placements.push_back(std::move(change));
  }
}

}  // namespace

Variables with_variables_of(const Environment& environment, Variables variables) {
  for (const auto& [name, value] : entries_of(environment, DeltaKind::env)) {
    if (value.is_null()) {
      variables.erase(name);
    } else {
      variables[name] = value_text(value);
    }
  }
  return variables;
}

Strings assignments_of(const Variables& variables) {
  Strings assignments;
  for (const auto& [name, value] : variables) assignments.push_back(name + "=" + value);
  return assignments;
}

ProjectMaker::ProjectMaker(images::Builder& builder, const Manifest& manifest)
    : builder_(builder),
      folder_(manifest, builder.context().store),
      installations_(builder.context(), manifest.folder) {}

void ProjectMaker::fill(const Trial& trial, sandbox::Spec& spec) {
  const images::Image image = builder_.build(without_build_tools(*trial.pins));
  trial.environment.at("script").get_to(spec.command);
  spec.variables = assignments_of(activated(image, with_variables_of(trial.environment, {})));
  spec.placements = folder_.changes_for(trial.environment);
  if (image.layers.empty()) return;
  fs::path installed;
  if (trial.environment.contains("setup")) {
    const fs::path built = run_setup(trial, "install");
    place_products(built / "project", folder_.path(), spec);
    if (fs::is_directory(fs::symlink_status(built / "prefix"))) installed = built / "prefix";
  }
  sandbox::Mount view = installations_.show(image, installed, spec);
  // A Makefile or a script may name the owner's environment by its path.
  for (const fs::path& own : {folder_.path() / ".venv", folder_.path() / "venv"}) {
    if (!fs::exists(own / "pyvenv.cfg")) continue;
    if (builder_.context().launcher.throw_away() == sandbox::ThrowAway::overlays) {
      view.target = own;
      spec.mounts.push_back(view);
      repeat_changes(trial, prefix_of(image), own, spec);
    } else {
      spec.placements.push_back(
          {sandbox::Placement::Kind::link, own, prefix_of(image).lexically_relative(folder_.path())});
    }
  }
}

bool ProjectMaker::installs(const Trial& trial, const std::string& program) {
  const images::Image image = builder_.build(without_build_tools(*trial.pins));
  const auto has_it = [&](const fs::path& prefix) { return fs::exists(fs::symlink_status(prefix / "bin" / program)); };
  for (const std::string& layer : image.layers) {
    if (has_it(layer + prefix_of(image).native())) return true;
  }
  return trial.environment.contains("setup") && has_it(run_setup(trial, "install") / "prefix");
}

// The folder's other files are hidden, since a build would take its owner's stale products for its own.
fs::path ProjectMaker::run_setup(const Trial& trial, const std::string& task) {
  images::Context& context = builder_.context();
  const images::Image image = builder_.build(with_build_tools_alone(*trial.pins));
  const Variables variables = activated(image, with_variables_of(trial.environment, {}));
  const std::string script = trial.environment.at("setup");
  // A shell sets these anew all the time, and no build goes by them.
  Variables lasting = variables;
  for (const char* name : {"OLDPWD", "PWD", "SHLVL"}) lasting.erase(name);
  const Json recipe{{"project", {task, folder_.path().native(), script}},
                    {"files", entries_of(trial.environment, DeltaKind::file)},
                    {"on", {image.layers, lasting, images::host_packages_stamp()}}};
  return context.store.layer(recipe, [&](const fs::path& layer) {
    const std::string key = sha256(json_text(recipe));
    if (const std::scoped_lock lock(mutex_); failures_.contains(key)) throw SetupFailure(failures_.at(key));
    progress::status("Building the project");
    const TemporaryFolder empty = context.store.scratch();
    const std::string out = fs::canonical(layer);
    sandbox::Spec spec{.command = {"python", "-I", "-c", script, task, out, folder_.path().relative_path()},
                       .variables = assignments_of(variables),
                       .folder = folder_.path(),
                       .timeout = longest_project_build,
                       .mode = sandbox::Mode::throw_away};
    spec.mounts = {{fs::canonical(empty.path()), folder_.path()}, {out, out, true}};
    spec.placements = folder_.all_files(trial.environment);
    installations_.show(image, {}, spec);
    sandbox::Outcome outcome = context.launcher.run(spec);
    sandbox::require_started(outcome);
    if (outcome.kind == sandbox::Kind::pass) return;
    const SetupFailure failure("building the project", std::move(outcome),
                               "It is built from the files that git does not ignore, with this machine's compilers.");
    const std::scoped_lock lock(mutex_);
    failures_.try_emplace(key, failure);
    throw SetupFailure(failure);
  });
}

}  // namespace reprobox

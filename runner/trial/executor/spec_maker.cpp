#include "runner/trial/executor/spec_maker.hpp"

#include "images/store/damage.hpp"
#include "runner/formats/manifest/host_paths.hpp"
#include "runner/model/delta_kinds.hpp"
#include "runner/model/record.hpp"
#include "runner/model/surroundings.hpp"
#include "runner/trial/executor/installation.hpp"
#include "runner/trial/executor/machine.hpp"
#include "runner/trial/executor/own_files.hpp"
#include "runner/trial/executor/test_choice.hpp"
#include "runner/trial/executor/work_folder.hpp"
#include "runner/trial/executor/workdir.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/parallel.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox {
namespace {

using sandbox::Placement;

constexpr int prepared_layer_recipe = 1;
constexpr Seconds longest_setup{4 * 3600};

void set_script(const Json& script, const std::string& path, sandbox::Spec& spec) {
  if (script.is_array()) {
    script.get_to(spec.command);
    return;
  }
  const std::string text = script;
  spec.placements.push_back({Placement::Kind::text, path, text, 0755});
  spec.command = text.starts_with("#!") ? Strings{path} : Strings{"/bin/sh", "-e", path};
}

std::vector<sandbox::Mount> mounts_once_granted(const Manifest& manifest, const images::Grants& grants) {
  if (manifest.network != Network::none) grants.require("network", "`network`");
  std::vector<sandbox::Mount> mounts;
  for (const auto& [target, mount] : manifest.mounts) {
    grants.require("mounts", fmt::format("mounting {} at {}{}", mount.host, target, mount.write ? " for writing" : ""));
    mounts.push_back({locate_host_path(manifest.folder, mount.host, grants), target, mount.write});
  }
  return mounts;
}

}  // namespace

void require_grants(const Manifest& manifest, const images::Grants& grants) { mounts_once_granted(manifest, grants); }

SpecMaker::SpecMaker(images::Builder& builder, const Conditions& conditions)
    : builder_(builder),
      mounts_(mounts_once_granted(conditions.manifest, builder.context().grants)),
      network_(conditions.manifest.network),
      project_(builder, conditions.manifest),
      cutter_(conditions.manifest) {
  const Manifest& manifest = conditions.manifest;
  if (uses_machine(manifest)) in_vm_ = manifest;
  common_.mode = conditions.mode;
  common_.folder = manifest.folder;
  common_.input = conditions.input;
  if (manifest.expect.output) common_.patterns = {*manifest.expect.output};
  // Both sides run under the tracer if either needs it, or the tracer would be one more difference.
  common_.system.traced = asks_for_tracer(manifest.own.environment) || asks_for_tracer(good_side(manifest).environment);
  if (conditions.mode != sandbox::Mode::sandbox && compares_with_clean(manifest)) clean_sides_ = manifest;
  const DeltaId memory(DeltaKind::limit, "memory");
  common_.writes_to_disk = manifest.own.environment.contains(memory) ||
                           (manifest.baseline && manifest.baseline->environment.contains(memory));
}

sandbox::Spec SpecMaker::make(const Trial& trial) {
  sandbox::Spec spec = common_.mode == sandbox::Mode::sandbox ? in_sandbox(trial) : on_own_files(trial);
  spec.timeout = trial.timeout;
  spec.watch = trial.watch;
  spec.input = common_.input;
  spec.patterns = common_.patterns;
  for (const std::string& path : trial.removed) spec.placements.push_back({Placement::Kind::absent, path});
  spec.placements.insert(spec.placements.end(), trial.placements.begin(), trial.placements.end());
  if (!trial.only_tests.empty()) run_only(trial.only_tests, spec);
  spec.system.traced = common_.system.traced || asks_for_tracer(trial.environment);
  for (const DeltaId& id : {clock_id, dir_order_id}) {
    if (trial.environment.contains(id)) find_setting(id)->apply(trial.environment.at(id), spec);
  }
  if (clean_sides_) change_own_files(*clean_sides_, trial.environment, builder_.context(), spec);
  return spec;
}

sandbox::Spec SpecMaker::in_sandbox(const Trial& trial) {
  const Environment& environment = trial.environment;
  const images::Image image = image_of(trial.pins);
  sandbox::Spec spec = images::spec_for(image, builder_.context());
  for (const std::string& layer : prepared_layers(image, trial)) spec.layers.push_back(layer);
  Variables variables = with_variables_of(environment, image.variables);
  if (image.host_root && image.variables.contains("VIRTUAL_ENV")) variables = activated(image, std::move(variables));
  spec.variables = assignments_of(variables);
  spec.folder = work_folder;
  spec.mounts = mounts_;
  spec.network = network_ == Network::always;
  spec.writes_to_disk = common_.writes_to_disk;
  if (in_vm_) spec.machine = machine_of(builder_, trial);
  for (const auto& [id, value] : environment) {
    if (const Setting* setting = find_setting(id)) setting->apply(value, spec);
  }
  for (const auto& [name, error] : entries_of(environment, DeltaKind::syscall)) spec.failing_syscalls[name] = error;
  if (environment.contains("cpu")) spec.cpu = environment.at("cpu");
  move_to_workdir(environment, image, spec);
  set_script(environment.at("script"), std::string(script_path), spec);
  return spec;
}

// Only the variables and the command apply, and for a project its files and packages.
sandbox::Spec SpecMaker::on_own_files(const Trial& trial) {
  if ((!trial.removed.empty() || !trial.placements.empty() || !trial.only_tests.empty()) &&
      (common_.mode != sandbox::Mode::throw_away ||
       builder_.context().launcher.throw_away() != sandbox::ThrowAway::overlays)) {
    throw Error(Fault::environment, "this machine's own files cannot be changed for a trial");
  }
  sandbox::Spec spec = common_;
  if (trial.pins) {
    project_.fill(trial, spec);
    return spec;
  }
  trial.environment.at("script").get_to(spec.command);
  spec.variables = assignments_of(with_variables_of(trial.environment, {}));
  return spec;
}

images::Image SpecMaker::image_of(const std::shared_ptr<const images::Pins>& pins) {
  {
    const std::scoped_lock lock(mutex_);
    if (pins == last_pins_) return last_image_;
  }
  images::Image image = builder_.build(*pins);
  const std::scoped_lock lock(mutex_);
  last_pins_ = pins;
  last_image_ = image;
  return image;
}

Strings SpecMaker::prepared_layers(images::Image image, const Trial& trial) {
  std::optional<FileLayers> cut = cutter_.cut(trial.environment);
  const auto layer_of = [&](Environment& files) { return prepared_layer(image, trial, files).native(); };
  Strings layers;
  if (!cut) {
    layers.push_back(prepared_layer(image, trial, trial.environment));
  } else {
    for (Environment* files : {&cut->common, &cut->folders}) {
      layers.push_back(layer_of(*files));
      if (!layers.back().empty()) image.layers.push_back(layers.back());
    }
    constexpr std::size_t most_sandboxes = 4;
    Strings blocks(cut->blocks.size());
    for_each_index(blocks.size(), threads_up_to(most_sandboxes),
                   [&](std::size_t index) { blocks[index] = layer_of(cut->blocks[index]); });
    layers.insert(layers.end(), blocks.begin(), blocks.end());
  }
  std::erase(layers, "");
  return layers;
}

// Empty where there are neither files nor a setup.
fs::path SpecMaker::prepared_layer(const images::Image& image, const Trial& trial, const Environment& environment) {
  std::optional<sandbox::Machine> machine = builder_.context().installs_in;
  Json recipe{{"files", entries_of(environment, DeltaKind::file)}};
  if (environment.contains("setup")) {
    recipe["setup"] = environment.at("setup");
    recipe["variables"] = image.variables;
    recipe["mounts"] = mounted_state();
    recipe["network"] = network_ != Network::none;
    if (in_vm_) machine = machine_for_setup(builder_, *in_vm_, trial);
    if (machine) recipe["kernel"] = machine->kernel;
  } else if (recipe["files"].empty()) {
    return {};
  }
  recipe["prepared"] = prepared_layer_recipe;
  if (workdir_of(environment) != work_folder) recipe["workdir"] = workdir_of(environment);
  recipe["beneath"] = image.layers;
  // The host's own files change without notice, so what was built on them lasts for this command alone.
  static const auto this_command = std::chrono::system_clock::now().time_since_epoch().count();
  if (image.host_root) recipe["host"] = this_command;
  return builder_.context().store.layer(recipe,
                                        [&](const fs::path& layer) { prepare(image, environment, machine, layer); });
}

void SpecMaker::prepare(const images::Image& image, const Environment& environment,
                        const std::optional<sandbox::Machine>& machine, const fs::path& layer) {
  images::Context& context = builder_.context();
  sandbox::Spec spec = images::spec_for(image, context);
  spec.folder = work_folder;
  spec.machine = machine;
  spec.keep_writes_in = layer;
  spec.timeout = longest_setup;
  for (const auto& [target, file] : entries_of(environment, DeltaKind::file)) {
    spec.placements.push_back(placement_of(target, file, context.store));
  }
  const bool has_setup = environment.contains("setup");
  if (has_setup) {
    if (in_vm_ && !machine) progress::note("The setup runs in this host's sandbox, and not in the virtual machine.");
    progress::status("Running the setup");
    spec.mounts = mounts_;
    spec.network = network_ != Network::none;
    spec.installing = true;
    set_script(environment.at("setup"), "/.reprobox/setup", spec);
  }
  move_to_workdir(environment, image, spec);
  const sandbox::Outcome outcome = context.launcher.run(spec);
  if (outcome.kind == sandbox::Kind::pass) return;
  if (outcome.kind == sandbox::Kind::error) {
    throw Error(outcome.remedy.empty() ? Fault::environment : Fault::machine, outcome.error, outcome.remedy);
  }
  images::expect_undamaged(context.store, spec.layers);
  throw SetupFailure(
      "the setup", outcome,
      "It runs after `packages` and `files`, without `env`, and without a network unless `network` is set.");
}

// A setup can read the mounts, so it runs again once they have changed. They are looked at once for each command.
const std::string& SpecMaker::mounted_state() {
  const std::scoped_lock lock(mutex_);
  if (mounted_state_) return *mounted_state_;
  Sha256 hash;
  for (const sandbox::Mount& mount : mounts_) {
    hash.add(fmt::format("{} {} {}", mount.target, mount.writable, file_state(mount.host)));
    if (!fs::is_directory(mount.host)) continue;
    for (const auto& entry :
         fs::recursive_directory_iterator(mount.host, fs::directory_options::skip_permission_denied)) {
      hash.add(file_state(entry.path()));
    }
  }
  return mounted_state_.emplace(hash.finish());
}

}  // namespace reprobox

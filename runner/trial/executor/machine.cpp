#include "runner/trial/executor/machine.hpp"

#include "images/client/configuration.hpp"
#include "images/kernels/kernels.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox {
namespace {

std::string machine_value(const Environment& environment, const char* name, const std::string& otherwise) {
  const auto found = environment.find(DeltaId(DeltaKind::machine, name));
  return found == environment.end() ? otherwise : value_text(found->second);
}

images::KernelRequest kernel_request(const Environment& environment, const std::string& os, const std::string& arch) {
  return {machine_value(environment, "kernel", images::kernel_of_os(os)), arch.empty() ? sandbox::host_arch() : arch,
          parse_size(machine_value(environment, "page_size", "")).value_or(images::usual_page_size)};
}

images::KernelRequest kernel_of_side(const Side& side) {
  return kernel_request(side.environment, side.request.os, side.request.arch);
}

// Each of the four things that choose a kernel may come from either side. Some of these mixes do not exist.
std::map<std::string, images::KernelRequest> kernels_of_mixes(const Manifest& manifest) {
  const std::array<Side, 2> sides{manifest.own, good_side(manifest)};
  std::map<std::string, images::KernelRequest> requests;
  for (unsigned mix = 0; mix < 16; ++mix) {
    const auto side = [&](unsigned bit) -> const Side& { return sides.at((mix >> bit) & 1); };
    Environment environment;
    take_entry("machine:kernel", side(0).environment, environment);
    take_entry("machine:page_size", side(1).environment, environment);
    const images::KernelRequest request = kernel_request(environment, side(2).request.os, side(3).request.arch);
    requests.emplace(request.key(), request);
  }
  return requests;
}

void require_fit_for_vm(const Manifest& manifest) {
  if (manifest.own.request.os == "host" || good_side(manifest).request.os == "host") {
    throw Error(Fault::input, "a virtual machine cannot run on `os: host`",
                "Name a release, such as debian:12. `reprobox capture` writes a manifest from this machine.");
  }
  if (manifest.network == Network::always) {
    throw Error(Fault::input, "a virtual machine has no network",
                "Fetch what is needed in `setup`, with `network: setup`.");
  }
  for (const auto& [target, mount] : manifest.mounts) {
    if (!mount.write) continue;
    throw Error(Fault::input, fmt::format("a virtual machine cannot write to the mount at {}", printable_line(target)),
                "It gets a copy of each mount. Leave `write` out.");
  }
}

// Installing is some thirty times slower under emulation, so this host's sandbox does it wherever that works.
void choose_where_to_install(images::Builder& builder, const Manifest& manifest) {
  images::Context& context = builder.context();
  const bool is_asked_for = images::configured_flag("install_in_vm", false);
  const Side good = good_side(manifest);
  if (good.request.arch != sandbox::host_arch() || manifest.own.request.arch != sandbox::host_arch()) {
    if (!is_asked_for) return;
    throw Error(Fault::input, "a virtual machine cannot install packages for another architecture",
                "Set `install_in_vm` to false, or run it on a host of that architecture.");
  }
  if (context.installs_in) return;
  if (!is_asked_for && context.launcher.run({.allow_weak = context.grants.has("weak")}).kind == sandbox::Kind::pass)
    return;
  context.installs_in = {fs::absolute(builder.kernels().unpack(kernel_of_side(good)))};
}

}  // namespace

images::KernelRequest kernel_request(const Trial& trial) {
  return kernel_request(trial.environment, trial.pins->os, trial.pins->arch);
}

sandbox::Machine machine_of(images::Builder& builder, const Trial& trial) {
  sandbox::Machine machine{fs::absolute(builder.kernels().unpack(kernel_request(trial)))};
  for (const auto& [name, value] : entries_of(trial.environment, DeltaKind::sysctl)) {
    machine.sysctls[name] = value_text(value);
  }
  return machine;
}

std::optional<sandbox::Machine> machine_for_setup(images::Builder& builder, const Manifest& manifest,
                                                  const Trial& trial) {
  if (manifest.network != Network::none || trial.pins->arch != sandbox::host_arch())
    return builder.context().installs_in;
  const Side good = good_side(manifest);
  const Side& side = good.request.arch == trial.pins->arch ? good : manifest.own;
  return sandbox::Machine{fs::absolute(builder.kernels().unpack(kernel_of_side(side)))};
}

images::KernelPins prepare_machines(images::Builder& builder, const Manifest& manifest,
                                    const images::KernelPins& locked) {
  if (!uses_machine(manifest)) return {};
  require_fit_for_vm(manifest);
  builder.kernels().adopt(locked);
  images::KernelPins pins;
  const Strings of_sides{kernel_of_side(manifest.own).key(), kernel_of_side(good_side(manifest)).key()};
  for (const auto& [key, request] : kernels_of_mixes(manifest)) {
    try {
      pins.emplace(key, builder.kernels().pin(request));
    } catch (const Error& error) {
      const bool is_absent = error.fault() == Fault::environment;
      if (std::ranges::count(of_sides, key) > 0 && is_absent) throw Error(Fault::input, error.what(), error.remedy());
      if (std::ranges::count(of_sides, key) > 0 || error.fault() == Fault::interrupt) throw;
    }
  }
  choose_where_to_install(builder, manifest);
  return pins;
}

void fetch_kernels(images::Builder& builder, const Manifest& manifest, const images::Lock& lock) {
  for (const auto& [key, request] : kernels_of_mixes(manifest)) {
    if (lock.kernels.contains(key)) builder.kernels().fetch(request);
  }
}

void keep_one_kernel(Manifest& manifest) {
  if (!manifest.in_vm || uses_machine({.own = manifest.own, .baseline = manifest.baseline})) return;
  const std::string kernel = images::kernel_of_os(manifest.own.request.os);
  if (!manifest.baseline || images::kernel_of_os(manifest.baseline->request.os) == kernel) return;
  manifest.own.environment["machine:kernel"] = manifest.baseline->environment["machine:kernel"] = kernel;
}

}  // namespace reprobox

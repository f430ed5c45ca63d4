#include "sandbox/launch/facilities.hpp"

#include <algorithm>

#include "sandbox/confine/remedies.hpp"
#include "sandbox/emulate/cpu_probe.hpp"

namespace reprobox::sandbox {
namespace {

using PlacementKind = Placement::Kind;

// Each trial needs no more of the host than those before it, and goes on without a fresh /proc.
Spec bare_spec() { return {.allow_weak = true}; }

Facility judged(std::string name, bool required, const Outcome& outcome, std::string detail) {
  const bool works = outcome.kind == Kind::pass;
  if (!works) detail = outcome.kind == Kind::error ? outcome.error : "the test program failed: " + trim(outcome.err);
  return {std::move(name), works, required, std::move(detail), outcome.remedy};
}

// For what a trial goes on without.
Facility unless_missing(Facility facility, const Outcome& outcome, Setting setting, const std::string& remedy) {
  for (const Missing& entry : outcome.missing) {
    if (entry.setting == setting) return {facility.name, false, facility.required, entry.sentence, remedy};
  }
  return facility;
}

// Replacing a lower folder needs extended attributes in the upper one.
Spec replacing_a_folder(const fs::path& layer) {
  Spec spec = bare_spec();
  spec.layers = {layer};
  spec.placements = {{PlacementKind::absent, "/old"}, {PlacementKind::folder, "/old"}};
  return spec;
}

Facility try_store(Launcher& launcher, const fs::path& layer, const fs::path& kept) {
  fs::create_directory(kept);
  Spec spec = replacing_a_folder(layer);
  spec.keep_writes_in = kept;
  Facility store = judged("store's file system", true, launcher.run(spec), "holds layers");
  if (!store.works) store.remedy = overlay_remedy(kept);
  return store;
}

Facility try_removal(Launcher& launcher, const fs::path& layer) {
  Facility removal = judged("removing folders", false, launcher.run(replacing_a_folder(layer)),
                            "a script can remove the image's folders");
  if (!removal.works)
    removal.remedy = "Before Linux 6.6, set REPROBOX_HOME to a folder on a local ext4, XFS or Btrfs disk.";
  return removal;
}

Spec running_a_probe(const std::string& arch) {
  Spec spec = bare_spec();
  spec.command = {"/probe"};
  spec.placements = {{PlacementKind::text, "/probe", cpu_probe(architecture_named(arch)).value(), 0755}};
  spec.arch = arch;
  return spec;
}

void try_emulation(Launcher& launcher, std::vector<Facility>& facilities) {
  const std::string other = host_arch() == "amd64" ? "arm64" : "amd64";
  facilities.push_back(
      judged("binfmt and QEMU for arch", false, launcher.run(running_a_probe(other)), "runs " + other));
  Spec spec = running_a_probe(host_arch());
  spec.cpu = architecture_named(host_arch()).usual_cpu;
  facilities.push_back(judged("binfmt and QEMU for cpu", false, launcher.run(spec), "runs other CPU models"));
}

void try_limits(Launcher& launcher, std::vector<Facility>& facilities) {
  Spec spec = running_a_probe(host_arch());
  spec.limits.memory = gibibyte;
  const Outcome outcome = launcher.run(spec);
  facilities.push_back(unless_missing(judged("process limit", false, outcome, "stops a fork bomb"), outcome,
                                      Setting::processes, "Run reprobox as a plain user, or on Linux 6.14 or newer."));
  facilities.push_back(unless_missing(judged("memory limit", false, outcome, "through a control group"), outcome,
                                      Setting::memory, "Start reprobox with `systemd-run --user --scope`."));
}

Facility try_tracing(Launcher& launcher) {
  const Outcome outcome =
      launcher.run({.command = {"/bin/sh", "-c", ":"}, .folder = "/", .watch = Watch::crashes, .mode = Mode::in_place});
  return unless_missing(judged("tracing", false, outcome, "gives backtraces"), outcome, Setting::watch,
                        "Run reprobox outside any debugger, with `sudo sysctl kernel.yama.ptrace_scope=1` or lower. In "
                        "a container add `--cap-add SYS_PTRACE`.");
}

Facility try_throw_away(Launcher& launcher) {
  Facility facility{"discarding writes", true, false, "`bisect --` runs on overlays of this machine's files"};
  if (launcher.throw_away() == ThrowAway::copy) {
    facility.detail = "`bisect --` runs in a copy of the folder, and Landlock refuses other writes";
  }
  if (launcher.throw_away() != ThrowAway::none) return facility;
  return judged(facility.name, false, launcher.run({.folder = "/", .mode = Mode::throw_away}), "");
}

}  // namespace

std::vector<Facility> try_facilities(Launcher& launcher, const fs::path& scratch) {
  const Outcome bare = launcher.run(bare_spec());
  const bool overlay_reached = bare.kind == Kind::pass || contains(bare.error, "overlay");
  std::vector<Facility> facilities{judged("namespaces", true, overlay_reached ? Outcome{.kind = Kind::pass} : bare,
                                          "user, mount, pid, net, uts, ipc and cgroup, with seccomp")};
  if (overlay_reached) facilities.push_back(judged("overlay", true, bare, "mounts without root"));
  if (bare.kind == Kind::pass) {
    const TemporaryFolder folder(scratch);
    const fs::path layer = folder.path() / "layer";
    write_file(layer / "old/file", "", 0644, Durability::cache);
    facilities.push_back(judged("/proc", true, launcher.run({}), "a fresh one for each trial"));
    facilities.push_back(try_store(launcher, layer, folder.path() / "kept"));
    facilities.push_back(try_removal(launcher, layer));
    try_limits(launcher, facilities);
    try_emulation(launcher, facilities);
  }
  facilities.push_back(try_tracing(launcher));
  facilities.push_back(try_throw_away(launcher));
  return facilities;
}

}  // namespace reprobox::sandbox

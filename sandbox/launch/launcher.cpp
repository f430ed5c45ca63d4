#include "sandbox/launch/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "sandbox/base/error.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/confine/landlock.hpp"
#include "sandbox/confine/layers.hpp"
#include "sandbox/init/init.hpp"
#include "sandbox/launch/cgroups.hpp"
#include "sandbox/launch/cpus.hpp"
#include "sandbox/launch/folder_copy.hpp"
#include "sandbox/launch/scratch.hpp"
#include "sandbox/launch/supervise.hpp"
#include "sandbox/launch/supply.hpp"

namespace reprobox::sandbox {
namespace {

// Without the members that its mode ignores.
Spec applicable_part(const Spec& spec) {
  if (spec.mode == Mode::sandbox && spec.confined) return spec;
  const Mode mode = spec.confined ? spec.mode : Mode::in_place;
  Spec part{spec.command,     spec.variables, spec.folder,   spec.timeout, spec.watch,
            spec.interactive, spec.input,     spec.patterns, mode};
  if (mode == Mode::throw_away) {
    part.placements = spec.placements;
    part.mounts = spec.mounts;
    part.aliases = spec.aliases;
    part.system = {.clock = spec.system.clock, .dir_order = spec.system.dir_order, .traced = spec.system.traced};
  }
  return part;
}

// The init works from another folder.
Spec with_absolute_paths(Spec spec) {
  const auto fix = [](std::string& path) { path = fs::absolute(path); };
  if (spec.mode != Mode::sandbox) fix(spec.folder);
  std::for_each(spec.layers.begin(), spec.layers.end(), fix);
  if (spec.keep_writes_in) fix(*spec.keep_writes_in);
  for (Placement& placement : spec.placements) {
    if (placement.kind == Placement::Kind::copy) fix(placement.source);
  }
  return spec;
}

Wiring wiring_for(const Spec& spec) {
  if (!spec.interactive) return spec.system.tty ? Wiring::own_terminals : Wiring::pipes;
  return ::isatty(STDIN_FILENO) != 0 && ::isatty(STDOUT_FILENO) != 0 ? Wiring::terminal : Wiring::fed_pipes;
}

}  // namespace

struct Launcher::ThisKernel final : Backend {
  Outcome run(const Spec& given) override;
  Outcome run_job(Job job);
  Outcome run_in_copy(const Spec& spec);
  ThrowAway throw_away();
  Emulation emulation_for(const Spec& spec);
  Outcome start_and_supervise(const Job& job, const Cgroups& cgroups);

  std::function<TemporaryFolder()> make_scratch;
  InitSupply inits;
  CpuPool cpus;
  std::mutex emulations_mutex;
  std::map<std::pair<std::string, std::string>, Emulation> emulations;  // by arch and cpu
  std::mutex throw_away_mutex;
  std::optional<ThrowAway> throw_away_found;
  std::string throw_away_refusals;
};

Emulation Launcher::ThisKernel::emulation_for(const Spec& spec) {
  const std::lock_guard lock(emulations_mutex);
  const std::pair key(spec.arch, spec.cpu);
  if (!emulations.contains(key)) emulations[key] = plan_emulation(spec, [&](const Spec& probe) { return run(probe); });
  return emulations[key];
}

// When a launcher is killed, it and its spares can still be dying as we turn to them.
Outcome Launcher::ThisKernel::start_and_supervise(const Job& job, const Cgroups& cgroups) {
  const int attempts = job.spec.keep_writes_in || !job.scratch.empty() ? 1 : 8;  // a folder may be half written
  for (int attempt = 0; attempt < attempts; ++attempt) {
    if (std::optional<Outcome> outcome = supervise(inits.start(job, cgroups.entrances()), job)) return *outcome;
  }
  return lost_init();
}

Outcome Launcher::ThisKernel::run_job(Job job) {
  const Spec& spec = job.spec;
  job.wiring = wiring_for(spec);
  if (needs_emulation(spec)) job.emulation = emulation_for(spec);
  std::vector<Missing> missing;
  std::optional<CpuPool::Lease> lease;
  if (spec.limits.cpus != unlimited) job.cpus = lease.emplace(cpus, spec.limits.cpus, missing).cpus();
  const std::optional<TemporaryFolder> disk = job.in_copy ? std::nullopt : disk_for_writes(spec, make_scratch, missing);
  if (disk) job.scratch = fs::canonical(disk->path());
  const Cgroups cgroups(spec, missing);
  interrupt::stop_if_asked();

  Outcome outcome = start_and_supervise(job, cgroups);
  if (spec.keep_writes_in) remove_tree(work_folder_for(*spec.keep_writes_in));
  outcome.missing.insert(outcome.missing.end(), missing.begin(), missing.end());
  return outcome;
}

Outcome Launcher::ThisKernel::run_in_copy(const Spec& spec) {
  const FolderCopy copy(spec);
  Outcome outcome = copy.with_real_paths(run_job({.spec = copy.spec(), .scratch = copy.prefix(), .in_copy = true}));
  if (landlock_version() == 1) {
    outcome.missing.emplace_back("The command cannot move or link a file to another folder: that needs Linux 5.19.");
  }
  return outcome;
}

// A folder cannot be executed, so each try goes through every step and needs no program.
ThrowAway Launcher::ThisKernel::throw_away() {
  const std::lock_guard lock(throw_away_mutex);
  if (throw_away_found) return *throw_away_found;
  Spec probe{.command = {"/"}, .folder = "/", .mode = Mode::throw_away};
  const Outcome on_overlays = run_job({probe});
  if (on_overlays.kind != Kind::error) return throw_away_found.emplace(ThrowAway::overlays);
  const TemporaryFolder empty(shared_scratch());
  probe.folder = empty.path();
  const Outcome in_copy = run_job({.spec = probe, .scratch = empty.path(), .in_copy = true});
  throw_away_refusals = fmt::format("{}; {}", on_overlays.error, in_copy.error);
  return throw_away_found.emplace(in_copy.kind == Kind::error ? ThrowAway::none : ThrowAway::copy);
}

Outcome Launcher::ThisKernel::run(const Spec& given) {
  const Spec spec = with_absolute_paths(applicable_part(given));
  if (spec.mode != Mode::throw_away || throw_away() == ThrowAway::overlays) return run_job({spec});
  if (throw_away() == ThrowAway::copy) return run_in_copy(spec);
  throw Unsupported(fmt::format("this host cannot keep a command from changing your files ({})", throw_away_refusals),
                    "That needs user namespaces, or Landlock (Linux 5.13). Pass --in-place to run it on your real "
                    "files all the same, if it is harmless whichever variables are unset.");
}

Launcher::Launcher(std::function<TemporaryFolder()> make_scratch, std::unique_ptr<Backend> machines)
    : this_kernel_(std::make_unique<ThisKernel>()), machines_(std::move(machines)) {
  this_kernel_->make_scratch = std::move(make_scratch);
}

Launcher::~Launcher() = default;

ThrowAway Launcher::throw_away() { return this_kernel_->throw_away(); }

void Launcher::prepare(const Spec& spec) { this_kernel_->inits.prepare(blank_for(applicable_part(spec))); }

Backend& Launcher::backend_for(const Spec& spec) {
  if (!spec.machine) return *this_kernel_;
  if (!machines_) throw Unsupported("no virtual machine can be started here", "");
  return *machines_;
}

Outcome Launcher::run(const Spec& spec) {
  try {
    return backend_for(spec).run(spec);
  } catch (const fs::filesystem_error& error) {
    return outcome_of_error(error);
  } catch (const Error& error) {
    if (error.fault() == Fault::interrupt) throw;
    return outcome_of_error(error);
  }
}

}  // namespace reprobox::sandbox

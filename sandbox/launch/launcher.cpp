#include "sandbox/launch/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "sandbox/base/error.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/confine/host.hpp"
#include "sandbox/confine/layers.hpp"
#include "sandbox/confine/remedies.hpp"
#include "sandbox/init/init.hpp"
#include "sandbox/launch/cgroups.hpp"
#include "sandbox/launch/cpus.hpp"
#include "sandbox/launch/supervise.hpp"
#include "sandbox/launch/supply.hpp"

namespace reprobox::sandbox {
namespace {

// The init works from another folder.
Spec with_absolute_paths(Spec spec) {
  const auto fix = [](std::string& path) { path = fs::absolute(path); };
  if (spec.mode != Mode::sandbox) {
    fix(spec.folder);
    return spec;
  }
  std::for_each(spec.layers.begin(), spec.layers.end(), fix);
  if (spec.keep_writes_in) fix(*spec.keep_writes_in);
  for (Placement& placement : spec.placements) {
    if (placement.kind == Placement::Kind::copy) fix(placement.source);
  }
  return spec;
}

Wiring wiring_for(const Spec& spec) {
  if (!spec.interactive) return spec.mode == Mode::sandbox && spec.system.tty ? Wiring::own_terminals : Wiring::pipes;
  return ::isatty(STDIN_FILENO) != 0 && ::isatty(STDOUT_FILENO) != 0 ? Wiring::terminal : Wiring::fed_pipes;
}

}  // namespace

struct Launcher::State {
  Outcome run(const Spec& spec);
  Emulation emulation_for(const Spec& spec);
  Outcome start_and_supervise(const Job& job, const Cgroups& cgroups);

  std::function<TemporaryFolder()> make_scratch;
  InitSupply inits;
  CpuPool cpus;
  std::mutex emulations_mutex;
  std::map<std::pair<std::string, std::string>, Emulation> emulations;  // by arch and cpu
};

Emulation Launcher::State::emulation_for(const Spec& spec) {
  const std::lock_guard lock(emulations_mutex);
  const std::pair key(spec.arch, spec.cpu);
  if (!emulations.contains(key)) emulations[key] = plan_emulation(spec, [&](const Spec& probe) { return run(probe); });
  return emulations[key];
}

// When a launcher is killed, it and its spares can still be dying as we turn to them.
Outcome Launcher::State::start_and_supervise(const Job& job, const Cgroups& cgroups) {
  const int attempts = job.spec.keep_writes_in ? 1 : 8;  // a layer may be half written
  for (int attempt = 0; attempt < attempts; ++attempt) {
    if (std::optional<Outcome> outcome = supervise(inits.start(job, cgroups.entrances()), job)) return *outcome;
  }
  return lost_init();
}

Outcome Launcher::State::run(const Spec& spec) {
  Job job{with_absolute_paths(spec), wiring_for(spec)};
  if (needs_emulation(spec)) job.emulation = emulation_for(spec);
  std::vector<Missing> missing;
  std::optional<CpuPool::Lease> lease;
  if (spec.mode == Mode::sandbox && spec.limits.cpus != unlimited)
    job.cpus = lease.emplace(cpus, spec.limits.cpus, missing).cpus();
  const Cgroups cgroups(spec, missing);
  interrupt::stop_if_asked();

  Outcome outcome = start_and_supervise(job, cgroups);
  if (spec.mode == Mode::sandbox && spec.keep_writes_in) remove_tree(work_folder_for(*spec.keep_writes_in));
  if (spec.mode == Mode::sandbox && contains(outcome.err, "Input/output error") && !kernel_at_least(6, 6)) {
    missing.emplace_back(removal_remedy());
  }
  outcome.missing.insert(outcome.missing.end(), missing.begin(), missing.end());
  return outcome;
}

Launcher::Launcher(std::function<TemporaryFolder()> make_scratch) : state_(std::make_unique<State>()) {
  state_->make_scratch = std::move(make_scratch);
}

ThrowAway Launcher::throw_away() { return ThrowAway::none; }

Launcher::~Launcher() = default;

void Launcher::prepare(const Spec& spec) { state_->inits.prepare(blank_for(spec)); }

Outcome Launcher::run(const Spec& spec) {
  try {
    Spec chosen = spec;
    if (!spec.confined) chosen.mode = Mode::in_place;
    if (chosen.mode == Mode::throw_away) throw Unsupported("cannot discard a command's writes", "Pass --in-place.");
    return state_->run(chosen);
  } catch (const Error& error) {
    if (error.fault() == Fault::interrupt) throw;
    return outcome_of_error(error);
  }
}

}  // namespace reprobox::sandbox

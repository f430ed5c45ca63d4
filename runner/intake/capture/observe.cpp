#include "runner/intake/capture/observe.hpp"

#include <unistd.h>

#include "runner/intake/capture/guess.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::capture {
namespace {

using sandbox::Outcome;
using sandbox::Watch;

Outcome run_here(sandbox::Launcher& launcher, const Invocation& invocation, Watch watch,
                 sandbox::Mode mode = sandbox::Mode::in_place) {
  sandbox::Spec spec{.command = invocation.command,
                     .folder = invocation.folder,
                     .timeout = invocation.timeout,
                     .watch = watch,
                     .mode = mode};
  for (const auto& [name, value] : invocation.variables) spec.variables.push_back(name + "=" + value);
  Outcome outcome = launcher.run(spec);
  sandbox::require_started(outcome);
  return outcome;
}

bool can_trace(sandbox::Launcher& launcher) {
  return run_here(launcher, {{"/bin/sh", "-c", ":"}, "/", {}, Seconds(30)}, Watch::activity).activity.has_value();
}

Observation observe_untraced(sandbox::Launcher& launcher, const Invocation& invocation) {
  const TemporaryFolder logs;
  Invocation logged = invocation;
  logged.variables["LD_DEBUG"] = "libs";
  logged.variables["LD_DEBUG_OUTPUT"] = logs.path() / "loader";
  Outcome outcome = run_here(launcher, logged, Watch::none);
  return {invocation, std::move(outcome), guess_activity(invocation, logs.path()), false};
}

}  // namespace

fs::path find_command(const Invocation& invocation, const std::string& name) {
  const std::string path = invocation.variables.contains("PATH") ? invocation.variable("PATH") : "/bin:/usr/bin";
  // An empty item means the current folder.
  const Strings folders = contains(name, "/") ? Strings{"."} : split_lines(replace_all(path, ":", "\n"));
  for (const std::string& folder : folders) {
    const fs::path file = (invocation.folder / folder / name).lexically_normal();
    std::error_code absent;
    if (fs::is_regular_file(file, absent) && ::access(file.c_str(), X_OK) == 0) return file;
  }
  return {};
}

Observation observe(sandbox::Launcher& launcher, const Invocation& invocation) {
  const std::string& program = invocation.command.at(0);
  if (find_command(invocation, program).empty()) {
    throw Error(Fault::input, fmt::format("there is no program `{}` to run", program),
                contains(program, " ") || contains(program, "=")
                    ? "No shell reads the command. Set variables before `reprobox`, or write: -- sh -c 'COMMAND'"
                    : "Check its name, PATH, and that it may be executed.");
  }
  if (!can_trace(launcher)) return observe_untraced(launcher, invocation);

  Observation seen{invocation, run_here(launcher, invocation, Watch::activity)};
  if (!seen.outcome.activity) {
    throw Error(Fault::machine, "the command ended without a list of the files that it used",
                join(seen.outcome.missing, "\n"));
  }
  seen.activity = *std::exchange(seen.outcome.activity, std::nullopt);
  // Leak checkers and debuggers need ptrace for themselves, and say so.
  if (seen.outcome.kind == sandbox::Kind::fail && contains(seen.outcome.err, "ptrace") &&
      launcher.throw_away() != sandbox::ThrowAway::none) {
    progress::note("The command complains of being traced. Running it once more, untraced, for its outcome.");
    seen.outcome = run_here(launcher, invocation, Watch::none, sandbox::Mode::throw_away);
  }
  return seen;
}

}  // namespace reprobox::capture

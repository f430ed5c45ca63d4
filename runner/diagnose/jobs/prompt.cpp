#include "runner/diagnose/jobs/prompt.hpp"

#include "images/mix/versions.hpp"
#include "runner/trial/executor/spec_maker.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::jobs {
namespace {

constexpr std::string_view run_path = "/.reprobox/run";

Trial trial_with_tools(Resources& resources, Source& source, const Visit& visit) {
  pin_own_side(resources.builder(), source.manifest, source.lock);
  if (visit.good_side) pin_both_sides(resources.builder(), source.manifest, source.lock);
  Trial trial = visit.good_side ? good_trial(source.manifest, source.lock) : own_trial(source.manifest, source.lock);
  if (!visit.tools.empty()) {
    trial.pins =
        std::make_shared<images::Pins>(images::with_packages(resources.builder(), *trial.pins, "apt", visit.tools));
  }
  return trial;
}

}  // namespace

int open_prompt(Resources& resources, Source source, const Visit& visit) {
  SpecMaker maker(resources.builder(), {source.manifest});
  sandbox::Spec spec = maker.make(trial_with_tools(resources, source, visit));
  const std::string script = shell_command(spec.command);
  spec.placements.push_back({sandbox::Placement::Kind::text, std::string(run_path),
                             fmt::format("#!/bin/sh\ncd {} && exec {}\n", shell_word(spec.folder), script), 0755});
  spec.interactive = true;
  spec.command = visit.command;
  if (spec.command.empty()) {
    spec.command = {"/bin/sh", "-c", "[ -x /bin/bash ] && exec /bin/bash; exec /bin/sh"};
    progress::note(
        fmt::format("{} runs the script ({}). What you write vanishes on exit.", run_path, printable_line(script, 80)));
  }
  const sandbox::Outcome outcome = resources.launcher().run(spec);
  sandbox::require_started(outcome);
  for (const sandbox::Missing& missing : outcome.missing) progress::warn(missing.sentence);
  return outcome.exit.value_or(128 + sandbox::signal_number(outcome.signal.value_or("")).value_or(0));
}

}  // namespace reprobox::jobs

#include "images/client/client.hpp"
#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"
#include "runner/diagnose/bisect/this_shell.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::cli {
namespace {

Source open_sides(Workspace& workspace, const Arguments& arguments) {
  if (arguments.operands.empty() == arguments.command.empty()) {
    throw Error(Fault::input, "`bisect` needs either a SOURCE or a command after `--`",
                "See `reprobox bisect --help`.");
  }
  if (!arguments.command.empty()) {
    Source shell{.manifest = manifest_of_shell(arguments.command, variables_of_this_process()), .unconfined = true};
    apply_changes(arguments, shell.manifest);
    return shell;
  }
  if (const std::string& first = arguments.operands[0];
      !contains(first, "/") && !fs::exists(first) && images::find_program(first)) {
    throw Error(Fault::input, fmt::format("`{}` is a program, not a SOURCE", first),
                "A command goes after two dashes: reprobox bisect -- " + reprobox::shell_command(arguments.operands));
  }
  Source bad = open_source(workspace, arguments, arguments.operands.back(), Purpose::run);
  if (arguments.operands.size() == 1) {
    bad.unconfined = bad.is_ours && bad.record->unconfined;
    if (bad.unconfined) workspace.builder().context().grants.require("host", "running this record outside any sandbox");
    return bad;
  }
  Source good = workspace.open(arguments.operands[0], Purpose::run);
  return workspace.pair(good, bad);
}

void announce_unconfined(const Manifest& manifest) {
  progress::note(
      fmt::format("This runs `{}` many times, unconfined, on this machine's own files.\n"
                  "Each run may take {} (--timeout). Ctrl-C stops.",
                  reprobox::shell_command(manifest.own.environment.at("script")), format_duration(manifest.timeout)));
}

int bisect_sides(const Arguments& arguments) {
  const investigate::BisectChoices choices{count_option(arguments, "repeat"), !arguments.has("no-versions")};
  const investigate::TrialPlan plan = trial_plan(arguments);
  Workspace workspace = open_workspace(arguments);
  const Source source = open_sides(workspace, arguments);
  if (source.unconfined) announce_unconfined(source.manifest);
  const investigate::Findings findings = investigate::bisect(workspace, source, plan, choices);
  print_findings(findings, arguments);
  if (const Strings& sides = arguments.operands;
      sides.size() == 2 && findings.record.bisect->status == "not_reproduced") {
    progress::note("The failing side goes last. If it is the other one: " +
                   reprobox::shell_command(Strings{"reprobox", "bisect", sides[1], sides[0]}));
  }
  return findings.record.bisect->status == "found" ? exit_success : exit_failure;
}

}  // namespace

Command bisect_command() {
  const Options own{{"repeat", "N", "run the bad side up to N times to see a rare failure"}};
  return {
      .name = "bisect",
      .summary = "find every cause of a failure, and a fix",
      .usages = {"BAD", "GOOD BAD", "-- COMMAND..."},
      .most_operands = 2,
      .takes_command = true,
      .options = combined({own, search_options(), change_options(), trial_options(), grant_options(), json_option()}),
      .examples = {"reprobox bisect -- python3 train.py", "reprobox bisect laptop.yaml server.yaml",
                   "reprobox bisect manifest.yaml --max-time 10m", "reprobox bisect 3f9a61c20b7e"},
      .run = bisect_sides};
}

}  // namespace reprobox::cli

#include "images/client/client.hpp"
#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"
#include "runner/cli/project_sides.hpp"
#include "runner/intake/clean/clean_side.hpp"
#include "runner/intake/project/days.hpp"
#include "runner/intake/source/piped_input.hpp"
#include "runner/intake/source/this_shell.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::cli {
namespace {

Source open_sides(Resources& resources, const Arguments& arguments) {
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
      first != name_of_newest_record && !contains(first, "/") && !fs::exists(first) && images::find_program(first)) {
    throw Error(Fault::input, fmt::format("`{}` is a program, not a SOURCE", first),
                "A command goes after two dashes: reprobox bisect -- " + reprobox::shell_command(arguments.operands));
  }
  Source bad = open_changed(resources, arguments, arguments.operands.back(), Purpose::run);
  if (arguments.operands.size() == 1) {
    bad.unconfined = bad.is_ours && bad.record->unconfined;
    if (bad.unconfined)
      resources.builder().context().grants.require("host", "running this record on this machine's own files");
    return bad;
  }
  Source good = open_source(resources, arguments.operands[0], Purpose::run);
  return paired(resources.builder(), good, bad);
}

// Says what the trials will do to the user's files, and refuses where their writes cannot be made to vanish.
void announce_own_files(Resources& resources, const Manifest& manifest, bool in_place) {
  const sandbox::ThrowAway way = in_place ? sandbox::ThrowAway::none : resources.launcher().throw_away();
  if (!in_place && way == sandbox::ThrowAway::none) {
    throw Unsupported(
        "this host has neither namespaces nor Landlock, so a trial's writes cannot be kept from your files",
        "Trials unset variables, which can make a harmless command delete things. If this one is safe to\n"
        "repeat with any variable unset, add --in-place.");
  }
  const char* writes = in_place ? "on this machine's own files, and what it writes stays"
                       : way == sandbox::ThrowAway::overlays
                           ? "on this machine's own files, and what it writes vanishes after each run"
                           : "each in a fresh copy of this folder, and it may not write anywhere else";
  progress::note(fmt::format(
      "This runs `{}` many times, {}.\n"
      "It can use the network and devices. Each run may take {} (--timeout). Ctrl-C stops.",
      reprobox::shell_command(manifest.own.environment.at("script")), writes, format_duration(manifest.timeout)));
}

bool wants_clean_side(const Arguments& arguments) {
  if (arguments.value("good") != "clean") return false;
  if (arguments.command.empty()) {
    throw Error(Fault::input, "--good needs a command after `--`",
                "For example: reprobox bisect --good clean -- pytest");
  }
  for (const char* option : {"in-place", "bad", "with"}) {
    if (arguments.has(option))
      throw Error(Fault::input, fmt::format("--{} does not go with --good clean", option), "Leave it out.");
  }
  return true;
}

int bisect_sides(const Arguments& arguments) {
  jobs::BisectChoices choices{count_option(arguments, "repeat"), search_choices(arguments)};
  jobs::TrialPlan plan = trial_plan(arguments);
  plan.in_place = arguments.has("in-place");
  Resources resources = open_resources(arguments);
  const bool against_clean = wants_clean_side(arguments);
  const bool is_of_a_project = !against_clean && names_project_sides(arguments);
  Source source = is_of_a_project ? open_project(resources, arguments, plan) : open_sides(resources, arguments);
  if (is_of_a_project && project::is_day(*arguments.value("good"))) choices.good_time = *arguments.value("good");
  // A test suite takes long, and its owner would rather hear at once that it passes.
  if (is_of_a_project && !choices.tries && !choices.search.by_rate) choices.tries = 2;
  std::optional<TemporaryFolder> scratch;
  if (source.unconfined) {
    announce_own_files(resources, source.manifest, plan.in_place);
    const fs::path input = scratch.emplace(resources.store().scratch()).path() / "input";
    if (save_piped_input(input)) plan.input = input;
    if (against_clean) clean::add_clean_side(resources.builder(), source.manifest, plan.input);
  } else if (plan.in_place) {
    throw Error(Fault::input, "--in-place is for `bisect -- COMMAND`", "A manifest's trials always run in a sandbox.");
  }
  const jobs::Result result = jobs::bisect(resources, source, plan, choices);
  print_result(result, arguments);
  if (const Strings& sides = arguments.operands;
      sides.size() == 2 && result.record.bisect->status == Status::not_reproduced) {
    progress::note("The failing side goes last. If it is the other one: " +
                   reprobox::shell_command(Strings{"reprobox", "bisect", sides[1], sides[0]}));
  }
  if (is_of_a_project && result.record.bisect->status == Status::not_reproduced)
    progress::note("If it fails only at times, add --repeat 100. If it fails elsewhere, name that side with --bad.");
  return result.record.bisect->status == Status::found ? exit_success : exit_failure;
}

}  // namespace

Command bisect_command() {
  const Options own{
      {"good", "SIDE", "what worked: a date, revision, environment, lock file, list or log; auto; or clean"},
      {"bad", "SIDE", "what fails; by default this folder with its environment"},
      {"with", "SPEC", "add a pip package to both sides of --good"},
      {"repeat", "N", "run the bad side up to N times to see a rare failure"},
      {"by-rate", "", "both sides fail at times: find what makes the bad side fail more often"},
      {"in-place", "", "let the trials of a COMMAND write to the real files"}};
  return {
      .name = "bisect",
      .summary = "find every cause of a failure, and a fix",
      .usages = {"--good SIDE -- COMMAND...", "BAD", "GOOD BAD", "-- COMMAND..."},
      .most_operands = 2,
      .takes_command = true,
      .options = combined({own, search_options(), change_options(), trial_options(), grant_options(), json_option()}),
      .examples = {"reprobox bisect --good 2024-10-25 -- pytest", "reprobox bisect -- python3 train.py",
                   "reprobox bisect laptop.yaml server.yaml", "reprobox bisect manifest.yaml --max-time 10m",
                   "reprobox bisect 3f9a61c20b7e"},
      .run = bisect_sides};
}

}  // namespace reprobox::cli

#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"

namespace reprobox::cli {
namespace {

int run_once(const Arguments& arguments, const jobs::TrialPlan& plan, const jobs::RunChoices& choices) {
  Resources resources = open_resources(arguments);
  resources.launcher().prepare({});  // the first sandbox is built while the manifest is read
  const Source source = open_changed(resources, arguments, arguments.operands[0], Purpose::run);
  const jobs::Result result = jobs::run(resources, source, plan, choices);
  print_result(result, arguments);
  const Record& record = result.record;
  const bool is_other_failure = result.cannot_tell || record.as_expected == false;
  if (!record.outcome || (arguments.has("git-bisect") && is_other_failure)) return exit_cannot_build;
  return record.outcome->kind == sandbox::Kind::pass && !result.cannot_tell ? exit_success : exit_failure;
}

int run_source(const Arguments& arguments) {
  const bool for_git = arguments.has("git-bisect");
  jobs::RunChoices choices{.repeat = count_option(arguments, "repeat"), .search = search_choices(arguments)};
  choices.search->always_explains = true;
  if (for_git || arguments.has("no-bisect")) choices.search.reset();
  const jobs::TrialPlan plan = trial_plan(arguments);
  if (!for_git) return run_once(arguments, plan, choices);

  // A mistyped option is the same at every commit, and must end the bisection. A bad manifest is this commit's alone.
  Manifest blank;
  apply_changes(arguments, blank);
  open_resources(arguments);
  try {
    return run_once(arguments, plan, choices);
  } catch (const Error& error) {
    if (error.fault() != Fault::input) throw;
    print_error(error);
    return exit_cannot_build;
  }
}

}  // namespace

Command run_command() {
  const Options own{{"no-bisect", "", "run it, and do not search for the cause"},
                    {"repeat", "N", "run it in N fresh sandboxes and give the failure rate"},
                    {"git-bisect", "", "for `git bisect run`: no search, and 125 for any other failure"}};
  return {
      .name = "run",
      .summary = "run it in a sandbox and, if it fails, find the cause",
      .usages = {"SOURCE"},
      .fewest_operands = 1,
      .most_operands = 1,
      .options = combined({own, search_options(), change_options(), trial_options(), grant_options(), json_option()}),
      .examples = {"reprobox run manifest.yaml", "reprobox run manifest.yaml --unset LD_PRELOAD",
                   "reprobox run bug.tar.gz --repeat 500 -j 4",
                   "git bisect run reprobox run --git-bisect --expect signal=SIGSEGV manifest.yaml"},
      .run = run_source};
}

}  // namespace reprobox::cli

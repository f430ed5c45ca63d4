#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"

namespace reprobox::cli {
namespace {

int run_source(const Arguments& arguments) {
  const bool for_git = arguments.has("git-bisect");
  const investigate::RunChoices choices{.repeat = count_option(arguments, "repeat"),
                                        .bisects = !for_git && !arguments.has("no-bisect"),
                                        .walks_versions = !arguments.has("no-versions")};
  const investigate::TrialPlan plan = trial_plan(arguments);
  Workspace workspace = open_workspace(arguments);
  workspace.launcher().prepare({});  // the first sandbox is built while the manifest is read
  const Source source = open_source(workspace, arguments, arguments.operands[0], Purpose::run);
  const investigate::Findings findings = investigate::run(workspace, source, plan, choices);
  print_findings(findings, arguments);
  const Record& record = findings.record;
  if (!record.outcome || (for_git && (findings.cannot_tell || record.as_expected == false))) return exit_cannot_build;
  return record.outcome->kind == sandbox::Kind::pass ? exit_success : exit_failure;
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

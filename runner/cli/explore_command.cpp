#include <algorithm>

#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"
#include "runner/formats/yaml/node.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::cli {
namespace {

constexpr Seconds usual_exploring_time{300};

explore::Plan plan_of(const Arguments& arguments, Seconds time) {
  const std::optional<std::string> file = arguments.value("catalogue");
  explore::Plan plan{.catalogue = file ? explore::read_catalogue(read_text_file(*file, yaml::largest_document), *file)
                                       : explore::built_in_catalogue(),
                     .topics = split(to_lower(join(arguments.values("only"), ",")), ", "),
                     .repeat = count_option(arguments, "repeat").value_or(1),
                     .time = time};
  Strings known = explore::topics_of(plan.catalogue);
  for (const std::string& topic : plan.topics) {
    if (std::ranges::count(known, topic) > 0) continue;
    throw Error(Fault::input, fmt::format("there is no topic `{}`", topic),
                fmt::format("--only takes {}.", listed(known, "or")));
  }
  if (arguments.has("no-versions")) {
    if (plan.topics.empty()) plan.topics = known;
    if (plan.topics == Strings{"versions"})
      throw Error(Fault::input, "--only versions and --no-versions leave nothing to try");
    std::erase(plan.topics, "versions");
  }
  return plan;
}

int explore_source(const Arguments& arguments) {
  jobs::TrialPlan trials = trial_plan(arguments);
  trials.budget.time = trials.budget.time.value_or(usual_exploring_time);
  const explore::Plan changes = plan_of(arguments, *trials.budget.time);
  Resources resources = open_resources(arguments);
  const Source source = open_changed(resources, arguments, arguments.operands[0], Purpose::run);
  const jobs::Result result = jobs::explore(resources, source, trials, changes);
  print_result(result, arguments);
  return result.record.explore->status == Status::found ? exit_success : exit_failure;
}

}  // namespace

Command explore_command() {
  const Options own{{"only", "TOPICS", "try only these topics, such as allocators,threads,versions"},
                    {"no-versions", "", "do not try other versions of packages"},
                    {"catalogue", "FILE", "try this file's changes in place of the built-in ones"},
                    {"repeat", "N", "allow N runs for a rare failure to show"}};
  return {.name = "explore",
          .summary = "with only one side, look for changes that make it fail or pass",
          .usages = {"SOURCE"},
          .fewest_operands = 1,
          .most_operands = 1,
          .options = combined({own, change_options(), trial_options(), grant_options(), json_option()}),
          .examples = {"reprobox explore manifest.yaml --expect signal=SIGABRT",
                       "reprobox explore 3f9a61c20b7e --only threads,versions --max-time 20m"},
          .run = explore_source};
}

}  // namespace reprobox::cli

#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"
#include "runner/diagnose/bisect/sides.hpp"
#include "runner/formats/record/record_json.hpp"
#include "runner/model/wording.hpp"

namespace reprobox::cli {
namespace {

Source open_pair(Resources& resources, const Arguments& arguments) {
  Source second = open_changed(resources, arguments, arguments.operands.back(), Purpose::look);
  if (arguments.operands.size() == 1) {
    if (good_side(second.manifest).request != second.manifest.own.request)
      pin_both_sides(resources.builder(), second.manifest, second.lock);
    return second;
  }
  Source first = open_source(resources, arguments.operands[0], Purpose::look);
  return paired(resources.builder(), first, second);
}

int list_deltas(const Arguments& arguments) {
  Resources resources = open_resources(arguments);
  const Source source = open_pair(resources, arguments);
  const Variables defaults = images::default_variables();
  const Deltas deltas = Sides(resources.builder(), source.manifest, source.lock, {defaults, defaults}).deltas();
  if (arguments.has("json")) {
    print_json({{"deltas", deltas}});
    return exit_success;
  }
  for (const Delta& delta : deltas) {
    const std::string with = delta.with.empty() ? "" : printable_line(", with " + listed(texts_of(delta.with)));
    const auto [good, bad] = describe_values(delta);
    print(fmt::format("{:<32}  {} -> {}{}\n", printable_line(delta.id.text()), good, bad, with));
  }
  if (deltas.empty()) print("No difference.\n");
  return exit_success;
}

}  // namespace

Command diff_command() {
  return {.name = "diff",
          .summary = "list the differences between two sides",
          .usages = {"A B", "SOURCE"},
          .fewest_operands = 1,
          .most_operands = 2,
          .options = combined({change_options(), grant_options(), json_option()}),
          .examples = {"reprobox diff laptop.yaml server.yaml", "reprobox diff 3f9a61c20b7e"},
          .run = list_deltas};
}

}  // namespace reprobox::cli

#include "runner/cli/output.hpp"
#include "runner/cli/output_file.hpp"
#include "runner/cli/sharing.hpp"
#include "runner/output/export/folder.hpp"

namespace reprobox::cli {
namespace {

void print_export(const docker::Export& exported, const fs::path& folder) {
  Sections sections{
      {"Wrote", {printable_line((folder / "Dockerfile").native()) + ", its files and run.sh"}},
      {"Run", {"cd " + printable_line(shell_word(folder.native())), exported.build_command, exported.run_command}},
      {"Differs", exported.gaps}};
  if (const fs::path good = folder / docker::good_side_folder; fs::exists(good))
    sections[0].lines.push_back("the same for the good side in " + printable_line(good.native()));
  print_sections(sections);
}

int export_source(const Arguments& arguments) {
  const fs::path folder = required_output_path(arguments, "reprobox export 3f9a61c20b7e -o bug");
  docker::require_replaceable(folder);
  Resources resources = open_resources(arguments);
  Record record = record_of(open_source(resources, arguments.operands[0], Purpose::look));
  const Side good = good_side(record.manifest);
  const auto needs_pins = [](const Side& side) {
    return !side.request.specs.empty() || side.request.os.starts_with("docker://");
  };
  if (needs_pins(record.manifest.own) || needs_pins(good)) pin_if_possible(resources, record);
  Redactor redactor = redactor_for(arguments);
  const SharedRecord shared = for_sharing(record, resources.store(), redactor);
  const docker::Export exported = docker::export_record(shared, resources.builder(), folder);
  if (arguments.has("json")) {
    print_json({{"folder", folder.native()},
                {"build", exported.build_command},
                {"run", exported.run_command},
                {"gaps", exported.gaps},
                {"hidden", redactor.hidden()},
                {"left_out", shared.left_out},
                {"not_searched", shared.not_searched}});
  } else {
    print_export(exported, folder);
  }
  tell_hidden(redactor, shared);
  warn_of_histories(shared.not_searched);
  return exit_success;
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .summary = "write a Dockerfile and its files, for people without reprobox",
          .usages = {"SOURCE -o FOLDER"},
          .fewest_operands = 1,
          .most_operands = 1,
          .options = combined({sharing_options("FOLDER", "the folder to write"), grant_options(), json_option()}),
          .examples = {"reprobox export 3f9a61c20b7e -o bug"},
          .run = export_source};
}

}  // namespace reprobox::cli

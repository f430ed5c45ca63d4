#include "runner/cli/output.hpp"
#include "runner/cli/output_file.hpp"
#include "runner/cli/project_sides.hpp"
#include "runner/cli/sharing.hpp"
#include "runner/model/surroundings.hpp"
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
  const std::string form = arguments.value("as").value_or("docker");
  if (form == "constraints") return export_constraints(arguments);
  if (form != "docker")
    throw Error(Fault::input, fmt::format("`{}` is no form to export", form), "--as takes docker or constraints.");
  const fs::path folder = required_output_path(arguments, "reprobox export 3f9a61c20b7e -o bug");
  docker::require_replaceable(folder);
  Resources resources = open_resources(arguments);
  const Source source = open_source(resources, arguments.operands[0], Purpose::look);
  Record record =
      is_own_project(source) ? portable_record(resources, arguments, *source.record, false) : record_of(source);
  if (compares_with_clean(record.manifest)) require_portable(record);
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
  const Options own{
      {"as", "FORM", "docker, or constraints for pip, which are run first", 0, {"docker", "constraints"}}};
  return {
      .name = "export",
      .summary = "write a Dockerfile and its files, or the largest upgrade that passes",
      .usages = {"SOURCE -o FOLDER", "RECORD --as constraints -o FILE"},
      .fewest_operands = 1,
      .most_operands = 1,
      .options =
          combined({own, sharing_options("PATH", "the folder or file to write"), grant_options(), json_option()}),
      .examples = {"reprobox export 3f9a61c20b7e -o bug", "reprobox export last --as constraints -o constraints.txt"},
      .run = export_source};
}

}  // namespace reprobox::cli

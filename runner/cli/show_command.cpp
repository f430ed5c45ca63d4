#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"
#include "runner/formats/manifest/writer.hpp"

namespace reprobox::cli {
namespace {

int show_source(const Arguments& arguments) {
  Resources resources = open_resources(arguments);
  const Source source = open_changed(resources, arguments, arguments.operands[0], Purpose::look);
  if (source.record && source.record->outcome && !arguments.has("manifest")) {
    print_record(*source.record, arguments);
  } else if (arguments.has("json")) {
    Json document{{"manifest", manifest_json(source.manifest)}};
    if (source.lock) document["lock"] = source.lock;
    print_json(document);
  } else {
    print(printable(manifest_yaml(manifest_json(source.manifest))));
  }
  return exit_success;
}

}  // namespace

Command show_command() {
  const Options own{{"manifest", "", "of a record or bundle, show the manifest"}};
  return {.name = "show",
          .summary = "print a record, or a manifest as reprobox reads it",
          .usages = {"SOURCE"},
          .fewest_operands = 1,
          .most_operands = 1,
          .options = combined({own, change_options(), grant_options(), json_option()}),
          .examples = {"reprobox show 3f9a61c20b7e", "reprobox show bug.tar.gz --manifest"},
          .run = show_source};
}

}  // namespace reprobox::cli

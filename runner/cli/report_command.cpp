#include "runner/cli/output.hpp"
#include "runner/cli/output_file.hpp"
#include "runner/cli/sharing.hpp"
#include "runner/formats/bundle/bundle.hpp"
#include "runner/output/report/report.hpp"

namespace reprobox::cli {
namespace {

int report_source(const Arguments& arguments) {
  const std::optional<fs::path> output = output_path(arguments);
  const fs::path name = arguments.operands[0];
  Resources resources = open_resources(arguments);
  const Record record = record_of(open_source(resources, name, Purpose::look));
  Redactor redactor = redactor_for(arguments);
  const Record shared = for_sharing(record, resources.store(), redactor);
  const std::string bundle_name = is_bundle(name) ? redactor.text(name.filename().native()) : "";
  const report::Contents contents = report::contents_of(shared, resources.store(), {bundle_name, redactor.hidden()});
  const bool as_html = arguments.has("html") || (output && to_lower(output->extension().native()) == ".html");
  const std::string text = as_html ? report::html(contents) : report::markdown(contents);
  if (output) write_output(*output, text);
  if (arguments.has("json")) {
    print_json({{as_html ? "html" : "markdown", text}, {"hidden", redactor.hidden()}});
  } else if (!output) {
    print(text);
  }
  tell_hidden(redactor, shared);
  return exit_success;
}

}  // namespace

Command report_command() {
  const Options own{{"html", "", "one self-contained page, with a picture of the search"}};
  return {.name = "report",
          .summary = "write Markdown for a bug report, or one page",
          .usages = {"SOURCE"},
          .fewest_operands = 1,
          .most_operands = 1,
          .options = combined(
              {own, sharing_options("FILE", "write to this file, not to stdout"), grant_options(), json_option()}),
          .examples = {"reprobox report 3f9a61c20b7e", "reprobox report bug.tar.gz --html -o bug.html"},
          .run = report_source};
}

}  // namespace reprobox::cli

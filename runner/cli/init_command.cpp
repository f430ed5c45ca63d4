#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"
#include "runner/cli/output_file.hpp"

namespace reprobox::embedded {
std::string_view first_manifest();
}

namespace reprobox::cli {
namespace {

int write_first_manifest(const Arguments& arguments) {
  const fs::path file = arguments.operands.empty() ? "manifest.yaml" : source_file(arguments.operands[0]);
  require_free(file, arguments);
  write_output(file, embedded::first_manifest());
  if (is_stdout(file)) return exit_success;
  print(printable(fmt::format("Wrote {}. Edit it, then: reprobox run {}\n", file.native(), shell_word(file.native()))));
  return exit_success;
}

}  // namespace

Command init_command() {
  return {.name = "init",
          .summary = "write a commented first manifest",
          .usages = {"[FILE]"},
          .most_operands = 1,
          .options = {{"force", "", "replace the file if it exists"}},
          .examples = {"reprobox init", "reprobox init crash.yaml"},
          .run = write_first_manifest};
}

}  // namespace reprobox::cli

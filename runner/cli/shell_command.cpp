#include "runner/cli/options.hpp"
#include "runner/diagnose/jobs/prompt.hpp"

namespace reprobox::cli {
namespace {

int open_shell(const Arguments& arguments) {
  const jobs::Visit visit{.good_side = arguments.has("baseline"),
                          .tools = split(join(arguments.values("with"), ","), ", "),
                          .command = arguments.command};
  Resources resources = open_resources(arguments);
  return jobs::open_prompt(resources, open_changed(resources, arguments, arguments.operands[0], Purpose::run), visit);
}

}  // namespace

Command shell_command() {
  const Options own{{"with", "PACKAGE", "also install this apt package, such as gdb"},
                    {"baseline", "", "open the good side instead"}};
  return {.name = "shell",
          .summary = "open a prompt in exactly that environment",
          .usages = {"SOURCE", "SOURCE -- COMMAND..."},
          .fewest_operands = 1,
          .most_operands = 1,
          .takes_command = true,
          .options = combined({own, change_options(), grant_options()}),
          .examples = {"reprobox shell manifest.yaml --with gdb", "reprobox shell 3f9a61c20b7e -- ldd ./host"},
          .run = open_shell};
}

}  // namespace reprobox::cli

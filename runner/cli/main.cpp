#include <algorithm>
#include <csignal>

#include "runner/cli/help.hpp"
#include "runner/cli/output.hpp"
#include "runner/cli/parse_arguments.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/step.hpp"
#include "sandbox/launch/launcher.hpp"

namespace reprobox::cli {
namespace {

Command command_named(const std::string& name) {
  if (std::optional<Command> found = find_command(name)) return std::move(*found);
  Strings names;
  for (const Command& command : all_commands()) names.push_back(command.name);
  const std::optional<std::string> nearest = nearest_word(name, names);
  throw Error(
      Fault::input, fmt::format("there is no command `{}`", name),
      nearest ? fmt::format("Did you mean `{}`?", *nearest) : "The command comes first. `reprobox --help` lists them.");
}

int dispatch(Strings words) {
  if (words.empty()) {
    std::fputs(general_help(command_groups()).c_str(), stderr);
    return exit_bad_input;
  }
  if (words[0] == "--version" || words[0] == "-V") {
    print("reprobox " REPROBOX_VERSION "\n");
    return exit_success;
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print(words.size() > 1 ? command_help(command_named(words[1])) : general_help(command_groups()));
    return exit_success;
  }
  // Options that stand before the command's name, as in `reprobox --json run`, mean the same as after it.
  auto name = words.begin();
  if (name->starts_with('-')) name = std::ranges::find_first_of(words, all_commands(), {}, {}, &Command::name);
  const Command command = command_named(name == words.end() ? words[0] : *name);
  words.erase(name);
  const std::optional<Arguments> arguments = parse_arguments(command, words);
  if (arguments) return command.run(*arguments);
  print(command_help(command));
  return exit_success;
}

int run_program(const Strings& words) {
  int status = exit_success;
  try {
    interrupt::catch_signals();
    progress::show_slow_steps();
    status = dispatch(words);
  } catch (const std::exception& thrown) {
    const Error error = as_error(thrown);
    print_error(error);
    // To `git bisect run`, 2 would mark the commit as bad. The words may not have parsed, so this reads them raw.
    const bool for_git = std::ranges::find(words, "--git-bisect") < std::ranges::find(words, "--");
    status = error.fault() != Fault::input ? exit_cannot_build : for_git ? exit_abort_git_bisect : exit_bad_input;
  }
  return interrupt::received() != 0 ? 128 + interrupt::received() : status;
}

}  // namespace
}  // namespace reprobox::cli

int main(int argc, char** argv) {
  reprobox::sandbox::serve_if_launcher(argc, argv);
  return reprobox::cli::run_program({argv + 1, argv + argc});
}

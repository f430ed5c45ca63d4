#include "runner/cli/help.hpp"

#include <fmt/core.h>

namespace reprobox::cli {

std::string general_help(const std::vector<CommandGroup>& groups) {
  std::string text =
      "reprobox finds the difference that makes a program fail on one machine, or on one day, and work on another.\n\n"
      "Usage: reprobox COMMAND [OPTION]...\n\n"
      "Start from what you have:\n"
      "  reprobox bisect --good 2024-10-25 -- pytest   a project that passed on that day\n"
      "  reprobox bisect --good clean -- make test     it passes in CI and fails on your machine\n"
      "  reprobox bisect -- python3 train.py           it fails in this shell\n"
      "  reprobox run bug.tar.gz                       a bundle or a manifest from a bug report\n";
  for (const CommandGroup& group : groups) {
    text += fmt::format("\n{}:\n", group.situation);
    for (const Command& command : group.commands) text += fmt::format("  {:<12}{}\n", command.name, command.summary);
  }
  return text +
         "\nA SOURCE is a manifest, a bundle, or a record: its id, its file, or `last` for the newest.\n"
         "`reprobox COMMAND --help` lists a command's options, and `reprobox --version` prints the version.\n";
}

std::string command_help(const Command& command) {
  std::string text = fmt::format("reprobox {}: {}\n\nUsage:\n", command.name, command.summary);
  for (const std::string& usage : command.usages) {
    text += "  " + trim(fmt::format("reprobox {} [OPTION]... {}", command.name, usage)) + "\n";
  }
  text += "\nOptions:\n";
  for (const Option& option : command.options) {
    const std::string letter = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
    text += fmt::format("  {:<24}{}\n", fmt::format("{}--{} {} ", letter, option.name, option.value), option.help);
  }
  text += fmt::format("  {:<24}show this\n\nExamples:\n", "-h, --help");
  for (const std::string& example : command.examples) text += fmt::format("  {}\n", example);
  return text;
}

}  // namespace reprobox::cli

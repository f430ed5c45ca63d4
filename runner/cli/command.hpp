// A command as data, from which the parser, --help, the man page and the completions are all made.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sandbox/base/text.hpp"

namespace reprobox::cli {

constexpr int exit_success = 0;
constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;
constexpr int exit_cannot_build = 125;
constexpr int exit_abort_git_bisect = 128;

struct Option {
  std::string name;   // without dashes
  std::string value;  // what to call its value; empty for a flag
  std::string help;
  char letter = 0;
  Strings choices;  // for completion
};

struct Arguments {
  Strings operands;
  Strings command;                         // what follows `--`
  std::map<std::string, Strings> options;  // those that were given, with every value

  bool has(const std::string& name) const { return options.contains(name); }
  Strings values(const std::string& name) const { return has(name) ? options.at(name) : Strings(); }
  // The last one given.
  std::optional<std::string> value(const std::string& name) const {
    return has(name) ? std::optional(options.at(name).back()) : std::nullopt;
  }
};

struct Command {
  std::string name;
  std::string summary;  // one line, lower case, no full stop
  Strings usages;       // what may follow the name: "GOOD BAD"
  std::size_t fewest_operands = 0;
  std::size_t most_operands = 0;
  bool takes_command = false;  // after `--`
  std::vector<Option> options;
  Strings examples;  // whole command lines
  int (*run)(const Arguments&) = nullptr;
};

// The commands for one situation that a user may be in.
struct CommandGroup {
  std::string situation;
  std::vector<Command> commands;
};

std::vector<CommandGroup> command_groups();
std::vector<Command> all_commands();
std::optional<Command> find_command(const std::string& name);

}  // namespace reprobox::cli

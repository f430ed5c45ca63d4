#include "runner/cli/command.hpp"

namespace reprobox::cli {

// Each is defined in its own NAME_command.cpp.
Command run_command();
Command bisect_command();
Command explore_command();
Command capture_command();
Command import_command();
Command init_command();
Command lock_command();
Command show_command();
Command log_command();
Command diff_command();
Command report_command();
Command pack_command();
Command export_command();
Command shell_command();
Command doctor_command();
Command gc_command();
Command schema_command();
Command generate_command();
Command worker_command();

namespace {

struct Group {
  const char* situation;
  std::vector<Command (*)()> makers;
};

std::vector<Group> groups() {
  return {{"Something fails, and you want the cause", {bisect_command, run_command, explore_command}},
          {"You want others to see the same failure", {capture_command, report_command, pack_command, export_command}},
          {"You have someone's bug report", {import_command, shell_command}},
          {"You are writing a manifest", {init_command, lock_command, diff_command, schema_command}},
          {"You want an earlier result", {log_command, show_command}},
          {"You are setting up a machine", {doctor_command, gc_command, generate_command, worker_command}}};
}

}  // namespace

std::vector<CommandGroup> command_groups() {
  std::vector<CommandGroup> all;
  for (const Group& group : groups()) {
    all.push_back({group.situation});
    for (const auto make : group.makers) all.back().commands.push_back(make());
  }
  return all;
}

std::vector<Command> all_commands() {
  std::vector<Command> all;
  for (const Group& group : groups()) {
    for (const auto make : group.makers) all.push_back(make());
  }
  return all;
}

// Making them all would take a twentieth of a warm run.
std::optional<Command> find_command(const std::string& name) {
  for (const Group& group : groups()) {
    for (const auto make : group.makers) {
      if (Command command = make(); command.name == name) return command;
    }
  }
  return std::nullopt;
}

}  // namespace reprobox::cli

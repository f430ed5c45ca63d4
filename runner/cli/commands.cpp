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

std::vector<CommandGroup> command_groups() {
  return {{"Something fails, and you want the cause", {bisect_command(), run_command(), explore_command()}},
          {"You want others to see the same failure",
           {capture_command(), report_command(), pack_command(), export_command()}},
          {"You have someone's bug report", {import_command(), shell_command()}},
          {"You are writing a manifest", {init_command(), lock_command(), diff_command(), schema_command()}},
          {"You want an earlier result", {log_command(), show_command()}},
          {"You are setting up a machine", {doctor_command(), gc_command(), generate_command(), worker_command()}}};
}

std::vector<Command> all_commands() {
  std::vector<Command> all;
  for (const CommandGroup& group : command_groups())
    all.insert(all.end(), group.commands.begin(), group.commands.end());
  return all;
}

}  // namespace reprobox::cli

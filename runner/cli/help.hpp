// The text of --help.
#pragma once

#include "runner/cli/command.hpp"

namespace reprobox::cli {

std::string general_help(const std::vector<CommandGroup>& groups);
std::string command_help(const Command& command);

}  // namespace reprobox::cli

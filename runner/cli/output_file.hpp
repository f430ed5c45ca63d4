// The options of commands that write a file for others to read.
#pragma once

#include <functional>
#include <optional>

#include "runner/cli/command.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::cli {

// -o, --force and --keep-secret. `what` is FILE or FOLDER.
std::vector<Option> sharing_options(const std::string& what, const std::string& help);

// The names that --keep-secret gives.
Strings kept_secrets(const Arguments& arguments);

// Ask before the work starts: without --force, anything that is there already is an input fault, except an empty file
// or folder. So is a place that cannot be written.
void require_free(const fs::path& path, const Arguments& arguments);
// What -o names, once it has passed that.
std::optional<fs::path> output_path(const Arguments& arguments);
// The same where -o is required. `example` is a whole command line.
fs::path required_output_path(const Arguments& arguments, std::string_view example);

// Replaces the file in one step, and leaves no draft if it is killed.
// A link is followed; "-", a device or a pipe is written to as it is.
void write_output(const fs::path& path, std::string_view content);
// The same for content that `produce` writes to a descriptor.
void write_output(const fs::path& path, const std::function<void(int)>& produce);

bool is_stdout(const fs::path& path);

}  // namespace reprobox::cli

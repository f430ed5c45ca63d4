// The parts of an export. Each returns its lines of the Dockerfile, and adds its files and gaps to `out`.
#pragma once

#include "runner/output/export/export.hpp"

namespace reprobox::docker {

// Where the folder beside the Dockerfile puts all but the files of /work.
constexpr std::string_view inside_folder = "/.reprobox";

// FROM, and the packages of each manager.
std::string package_steps(const Subject& subject, images::Builder& builder, Export& out);
std::string file_steps(const Environment& environment, Export& out);
// Empty unless the side has a workdir of its own.
std::string workdir_steps(const Environment& environment);

// Adds the seccomp profile and sets `run_command`. Returns the words that go before the script, for settings that
// only a program inside the container can make.
Strings plan_run(const Subject& subject, Export& out);

// "linux/arm64"
std::string platform_of(const std::string& arch);

// Nothing in it means anything to Docker or a shell.
bool is_plain_path(std::string_view path);

// A value of a side's setting, or its default.
Json setting_of(const Side& side, const DeltaId& id);

}  // namespace reprobox::docker

// A virtual environment of one of this machine's own Pythons. It must work where no sandbox can be made, so nothing
// but the build of a source package runs in one.
#pragma once

#include "images/pip/python.hpp"

namespace reprobox::images::pip {

// What inside_probe.py would find in an empty virtual environment of that Python. It is asked once.
Json venv_facts(const std::string& interpreter);

bool is_venv(const Python& python);

// Installs a wheel into an empty layer, without byte code. `program` follows the #! of its scripts.
void unpack_wheel(const fs::path& wheel, const std::string& site, const std::string& program, const fs::path& layer);

// Changes a Spec from script_spec() to run in copies of its layers, confined by Landlock alone. They go into `scratch`.
void do_without_namespaces(sandbox::Spec& spec, const fs::path& scratch);

}  // namespace reprobox::images::pip

// The Python that pip packages go into, and the scripts that reprobox runs with it in the sandbox.
#pragma once

#include <optional>

#include "images/manager/manager.hpp"

namespace reprobox::images::pip {

struct Python {
  Image image;  // without any pip package
  Json facts;   // what inside_probe.py found

  std::string executable() const { return facts.at("executable"); }
  std::string site() const { return facts.at("site"); }
  // Part of the recipe of every layer that this Python makes.
  Json identity() const;
};

// conda's if there is one, else the first python3 on the image's PATH. Without one it is an environment fault.
Python find_python(const Beneath& beneath, Context& context);

// A Spec that runs one of the inside_*.py with no network and none of the user's variables.
// `input` appears as /reprobox/in and the folder `output` as /reprobox/out.
sandbox::Spec script_spec(const Python& python, const Context& context, std::string_view script,
                          const Strings& arguments, const fs::path& input = {}, const fs::path& output = {});

// A failure is an environment fault that starts with "cannot <action>" and ends with the last of the output.
void run_script(const sandbox::Spec& spec, Context& context, const std::string& action, const std::string& remedy = {});

// The same for a hook of this source package's build backend. A failure is a BuildFailure.
void run_build(const sandbox::Spec& spec, Context& context, const Package& source);

// A file that sandboxed code left in a folder. It may not be a link, which would lead to the host's files.
fs::path file_left_in(const fs::path& folder, const std::string& name);
Json answer_left_in(const fs::path& folder);

// What decides which packages can be installed for a CPython.
struct Interpreter {
  std::string version;  // 3.11.2
  bool free_threaded = false;
  std::string arch;
};

Interpreter interpreter_of(const Python& python);
// A side's, if its pins tell.
std::optional<Interpreter> pinned_python(const Pins& pins);

// Going by the package's tags and Requires-Python.
bool suits(const Package& package, const Interpreter& python);

// Whether it came from a file or a URL that a manifest names, and not from an index.
bool is_given_as_file(const Package& package);
// Where a source package's project lies within it; empty at its top.
std::string subdirectory_of(const Package& source);

}  // namespace reprobox::images::pip

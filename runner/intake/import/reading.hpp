// What pasted text says, line by line. Reading opens no file and runs nothing.
#pragma once

#include <string>
#include <vector>

#include "sandbox/base/text.hpp"

namespace reprobox::pasted {

struct Text {
  std::string name;
  std::string content;  // plain_text()
};

// What the words above a list, or its file's name, say of it.
enum class Label { none, works, fails };

struct Fact {
  // apt, conda, pip, env, limits and system are keyed by name. os, arch, python, pythons (a range), as_of and foreign
  // (macOS or Windows) have no key, and neither has prefix, which is where the reporter's conda environment lies.
  std::string kind;
  std::string key;
  std::string value;     // for a package, its spec
  std::string channel;   // for conda, where it is not conda-forge
  bool hinted = false;   // it yields to a fact that is stated outright
  bool earlier = false;  // a version that an upgrade removed or a sentence says worked; it amends the good side only
};

// What a Dockerfile does besides installing packages and setting variables.
struct Step {
  enum class Kind {
    copy,          // `text` is a pattern of names beside the Dockerfile; a `target` that ends in / is a folder
    write,         // `text` is the content of `target`
    requirements,  // `target` is a requirements file, and `text` the option that names it
    project,       // `target` is a folder or file for pip, and `text` its extras
    conda_file,    // `target` is an environment.yml
    setup,         // `text` is shell code
    download,      // the same, and it needs the network
    entry,         // the script starts in `target`, after the shell code `text`
    script,        // `text` is shell code, or empty
  };

  Kind kind = Kind::setup;
  std::string text;
  std::string target;  // an absolute path in the image
};

// One line that is not blank or markup. With neither facts nor a reason it is a list's heading, or prose if no `form`.
struct Entry {
  std::string file;
  std::size_t line = 0;
  std::string text;
  std::string form;      // "pip freeze"
  std::size_t list = 0;  // the same for the lines of one command's output
  Label label = Label::none;
  std::vector<Fact> facts;
  std::string left_out;  // why
  std::vector<Step> steps;
};

std::vector<Entry> read_texts(const std::vector<Text>& texts);

// Whether a variable names the reporter's own session or folders, as PATH does.
bool describes_a_session(const std::string& variable);

// Whether the line gives a manifest anything.
bool is_usable(const Entry& entry);

// For messages: the commands and files whose text is read.
Strings known_forms();

}  // namespace reprobox::pasted

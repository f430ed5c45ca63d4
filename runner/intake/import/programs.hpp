// The code in a report, and how to run it.
#pragma once

#include <optional>

#include "runner/intake/import/reading.hpp"

namespace reprobox::pasted {

struct Program {
  std::string source;  // the text's name
  std::size_t first_line = 0;
  std::size_t last_line = 0;
  bool is_whole_file = false;
  std::string file;  // repro.py
  std::string code;
  std::string command;
  std::string conda;  // the package that runs it, if the report lists one
  Strings apt;        // and those to install if not
};

// Whether the text is a source file, and no report.
bool is_a_program(const Text& text);

// A source file among the texts, else the first code block that can run by itself.
std::optional<Program> program_in(const std::vector<Text>& texts);

}  // namespace reprobox::pasted

// A Dockerfile as instructions, and an instruction as words.
#pragma once

#include <map>
#include <span>

#include "runner/intake/import/lines.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::pasted {

struct Instruction {
  std::size_t index = 0;  // of its first line
  std::string keyword;    // in capitals
  std::map<std::string, std::string> flags;
  std::string text;      // the rest, on one line
  std::string document;  // the lines after <<EOF
};

std::vector<Instruction> instructions_in(std::span<const Line> lines);

using Variables = std::map<std::string, std::string>;

struct Words {
  Strings words;
  bool is_exact = true;  // false if a variable is unknown, and so empty here, or only a shell can tell the value
};

// Takes off quotes and expands variables. A shell also splits what an unquoted variable holds, and Docker does not.
Words words_of(const std::string& text, const Variables& variables, bool as_a_shell = false);

// The items of ["a", "b"], if the text has that form.
std::optional<Strings> exec_form(const std::string& text);

// The commands that && and ; join. Text with a loop, a condition or a group stays whole.
Strings commands_of(const std::string& text);

}  // namespace reprobox::pasted

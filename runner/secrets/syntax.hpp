// The kind of a text, which decides what in it is a value and how a hidden one is written.
#pragma once

#include <string>
#include <string_view>

namespace reprobox {

enum class Syntax {
  unknown,   // may hold any of the others
  output,    // the same, but nothing runs it, so more can be hidden
  shell,     // with other languages in its strings and here-documents
  code,      // only what stands in quotes or comments can be a value
  settings,  // INI, YAML, .env: a value runs to the end of its line
  json,      // and TOML
  xml,
  binary,  // keeps its length
};

// By the file's name, and by the first bytes of its content.
Syntax syntax_of_file(std::string_view path, std::string_view start);
// A manifest's `script` or `setup`, which a shell runs unless its first line names another program.
inline Syntax syntax_of_script(std::string_view script) { return syntax_of_file("script.sh", script); }

namespace secrets {

// Follows quotes and comments through a text, from its start onwards.
class Quotes {
 public:
  // In Syntax::shell quotes span lines. Elsewhere a line's end closes them, so that one stray quote does little harm.
  Quotes(std::string_view text, Syntax syntax) : text_(text), syntax_(syntax) {}

  void move_to(std::size_t position);
  // The quote character that is open, or 0.
  char open() const { return open_; }
  // In no string, comment or here-document.
  bool is_outside() const { return open_ == 0 && !in_comment_ && !in_here_document_; }

 private:
  void end_line();
  void read_outside();

  std::string_view text_;
  Syntax syntax_;
  std::size_t at_ = 0;
  char open_ = 0;
  bool is_triple_ = false;
  bool in_comment_ = false;
  bool in_here_document_ = false;
  std::string here_document_end_;
};

// The marker for a hidden value, spelt so that the text still parses: to a shell, <redacted> is two redirections.
std::string marker_for(Syntax syntax, bool outside_quotes);

}  // namespace secrets
}  // namespace reprobox

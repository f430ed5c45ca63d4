#include "runner/secrets/syntax.hpp"

#include <fmt/core.h>

#include "runner/secrets/replacement.hpp"
#include "runner/secrets/rules.hpp"
#include "runner/secrets/secrets.hpp"

namespace reprobox {

Syntax syntax_of_file(std::string_view path, std::string_view start) {
  static const secrets::Pattern shell_line(R"(#![^\n]*\b(ba|da|z|k|a)?sh\b)");
  const auto& kinds = secrets::rules().kinds;
  const std::string lower = "/" + to_lower(path);
  if (start.find('\0') != std::string::npos) return Syntax::binary;
  if (start.starts_with("#!")) return shell_line.prefix_of(start) ? Syntax::shell : Syntax::code;
  if (kinds.code.occurs_in(lower)) return Syntax::code;
  if (kinds.shell.occurs_in(lower)) return Syntax::shell;
  if (start.starts_with("<?xml") || (kinds.xml.occurs_in(lower) && contains(start, "<"))) return Syntax::xml;
  if (kinds.settings.occurs_in(lower)) return Syntax::settings;
  return kinds.json.occurs_in(lower) ? Syntax::json : Syntax::unknown;
}

namespace secrets {

void Quotes::move_to(std::size_t position) {
  for (; at_ < position; ++at_) {
    const char letter = text_[at_];
    if (letter == '\n') {
      end_line();
    } else if (in_comment_ || in_here_document_) {
      continue;
    } else if (letter == '\\') {
      if (open_ != '\'' || syntax_ != Syntax::shell) ++at_;
    } else if (open_ == 0) {
      read_outside();
    } else if (letter == open_ && (!is_triple_ || text_.substr(at_, 3) == std::string(3, letter))) {
      at_ += is_triple_ ? 2 : 0;
      open_ = 0;
      is_triple_ = false;
    }
  }
}

void Quotes::end_line() {
  in_comment_ = false;
  if (!is_triple_ && syntax_ != Syntax::shell) open_ = 0;
  if (here_document_end_.empty()) return;
  const std::string_view next = text_.substr(at_ + 1);
  in_here_document_ = trim(next.substr(0, next.find('\n'))) != here_document_end_;
  if (!in_here_document_) here_document_end_.clear();
}

void Quotes::read_outside() {
  static const Pattern here_document(R"(^<<-? *["'\\]?([A-Za-z_]\w*))");
  const char letter = text_[at_];
  if (letter == '"' || letter == '\'') {
    // The apostrophe of "can't" opens nothing, but that of f'a' does.
    const bool is_apostrophe = letter == '\'' && syntax_ != Syntax::shell && is_word_character(text_, at_ - 1) &&
                               (is_word_character(text_, at_ - 2) || !contains("bfpru", text_.substr(at_ - 1, 1)));
    if (is_apostrophe) return;
    open_ = letter;
    is_triple_ = syntax_ == Syntax::code && text_.substr(at_, 3) == std::string(3, letter);
    at_ += is_triple_ ? 2 : 0;
  } else if (letter == '#') {
    in_comment_ = (syntax_ == Syntax::code || syntax_ == Syntax::shell) &&
                  (at_ == 0 || std::isspace(static_cast<unsigned char>(text_[at_ - 1])) != 0);
  } else if (letter == '/') {
    in_comment_ = syntax_ == Syntax::code && text_.substr(at_, 2) == "//";
  } else if (letter == '<' && syntax_ == Syntax::shell && (at_ == 0 || text_[at_ - 1] != '<')) {
    if (const auto word = here_document.find(text_.substr(at_), 0, 1)) here_document_end_ = *word;
  }
}

std::string marker_for(Syntax syntax, bool outside_quotes) {
  if (syntax == Syntax::xml) return "&lt;redacted&gt;";
  if (syntax == Syntax::shell && outside_quotes) return fmt::format("'{}'", redacted);
  if (syntax == Syntax::json && outside_quotes) return fmt::format("\"{}\"", redacted);
  return std::string(redacted);
}

}  // namespace secrets
}  // namespace reprobox

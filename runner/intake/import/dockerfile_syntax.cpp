#include "runner/intake/import/dockerfile_syntax.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "sandbox/base/error.hpp"
#include "sandbox/base/json.hpp"

namespace reprobox::pasted {
namespace {

constexpr std::size_t longest_word = std::size_t{128} * 1024;  // Linux's limit for a variable

bool is_comment(const std::string& text) { return text.empty() || text.starts_with('#'); }

// $NAME, ${NAME}, ${NAME:-else} and ${NAME:+then}
std::string take_variable(re2::StringPiece& rest, const Variables& variables, Words& result) {
  static const RE2 use(R"(\$(?:([A-Za-z_]\w*)|\{(\w+)(?::?([-+])([^${}]*))?\}))");
  std::string bare, braced, test, other;
  if (!RE2::Consume(&rest, use, &bare, &braced, &test, &other)) {
    rest.remove_prefix(1);
    result.is_exact = result.is_exact && !rest.starts_with("(") && !rest.starts_with("{");
    return "$";
  }
  const auto found = variables.find(bare + braced);
  std::string value = found == variables.end() ? "" : found->second;
  if (test == "-") return value.empty() ? other : value;
  if (test == "+") return value.empty() ? "" : other;
  result.is_exact = result.is_exact && found != variables.end();
  return value;
}

}  // namespace

std::vector<Instruction> instructions_in(std::span<const Line> lines) {
  static const RE2 keyword(R"((\S+)\s*)"), flag(R"(--([\w-]+)(?:=(\S*))?\s+)"), here(R"(<<-?["']?([A-Za-z_]\w*)["']?)");
  std::vector<Instruction> instructions;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    std::string text = trim(lines[at].verbatim);
    if (is_comment(text)) continue;
    Instruction& instruction = instructions.emplace_back(Instruction{.index = at});
    while (text.ends_with('\\') && at + 1 < lines.size()) {
      const std::string& next = lines[++at].verbatim;
      if (is_comment(trim(next))) continue;
      text.pop_back();
      text += (next.starts_with(' ') || next.starts_with('\t')) && !text.ends_with(' ') ? " " + trim(next) : trim(next);
    }
    re2::StringPiece rest(text);
    RE2::Consume(&rest, keyword, &instruction.keyword);
    instruction.keyword = to_upper(instruction.keyword);
    for (std::string name, value; RE2::Consume(&rest, flag, &name, &value);) instruction.flags[name] = value;
    instruction.text.assign(rest.data(), rest.size());
    if (std::string end; RE2::PartialMatch(instruction.text, here, &end)) {
      while (++at < lines.size() && trim(lines[at].verbatim) != end) instruction.document += lines[at].verbatim + "\n";
    }
  }
  return instructions;
}

Words words_of(const std::string& text, const Variables& variables, bool as_a_shell) {
  Words result;
  bool is_open = false;
  const auto add = [&](const std::string& part) {
    if (!std::exchange(is_open, true)) result.words.emplace_back();
    result.words.back() += part;
    if (result.words.back().size() > longest_word)
      throw Error(Fault::input, "a value is longer than the limit of 128 KiB");
  };
  char quote = 0;
  for (re2::StringPiece rest(text); !rest.empty();) {
    const char letter = rest[0];
    if (letter == '$' && quote != '\'') {
      const std::string value = take_variable(rest, variables, result);
      const Strings parts = as_a_shell && quote == 0 ? split(value) : Strings{value};
      for (std::size_t i = 0; i < parts.size(); ++i) {
        is_open = is_open && i == 0;
        add(parts[i]);
      }
      continue;
    }
    rest.remove_prefix(1);
    if (letter == '\\' && !rest.empty() && (quote == 0 || (quote == '"' && contains("\"\\$", {rest.data(), 1})))) {
      add({rest[0]});
      rest.remove_prefix(1);
    } else if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
      add("");
    } else if (quote == 0 && (letter == ' ' || letter == '\t')) {
      is_open = false;
    } else {
      if (as_a_shell && quote == 0 && contains("`|&<>(", {&letter, 1})) result.is_exact = false;
      add({letter});
    }
  }
  result.is_exact = result.is_exact && quote == 0;
  return result;
}

std::optional<Strings> exec_form(const std::string& text) {
  static const RE2 flat(R"re(\[\s*(?:"(?:[^"\\]|\\.)*"\s*,?\s*)*\])re");
  if (!RE2::FullMatch(text, flat)) return std::nullopt;
  const Json items = Json::parse(text, nullptr, false);
  return items.is_array() ? std::optional(items.get<Strings>()) : std::nullopt;
}

Strings commands_of(const std::string& text) {
  static const RE2 part(R"re((?s)(&&|;|\n)|('[^']*'|"(?:[^"\\]|\\.)*"|\\.|\$\([^()]*\)|.))re");
  static const RE2 compound(R"(^(if|for|while|until|case|function)\s|^[({]|<<|\(\)\s*\{)");
  Strings commands{""};
  std::string joint, piece;
  for (re2::StringPiece rest(text); RE2::Consume(&rest, part, &joint, &piece);) {
    if (!joint.empty()) commands.emplace_back();
    if (piece != "\\\n") commands.back() += piece;
  }
  for (std::string& command : commands) command = trim(command);
  std::erase_if(commands, is_comment);
  const auto is_compound = [](const std::string& command) { return RE2::PartialMatch(command, compound); };
  return std::ranges::any_of(commands, is_compound) || contains(text, "||") ? Strings{trim(text)} : commands;
}

}  // namespace reprobox::pasted

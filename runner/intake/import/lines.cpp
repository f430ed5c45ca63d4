#include "runner/intake/import/lines.hpp"

#include <re2/re2.h>

#include "sandbox/base/text.hpp"

namespace reprobox::pasted {
namespace {

// Sets what the wrapping says of the line.
void drop_wrapping(std::string& text, bool keeps_quoting, Line& line) {
  static const RE2 colour(R"(\x1b\[[0-9;?]*[A-Za-z]|[\x{feff}\x{200b}])");
  static const RE2 wide_space(R"([\x{a0}\x{2000}-\x{200a}\x{202f}]|&nbsp;)");
  static const RE2 quote(R"(^(?: {0,3}>(?: |$)| {0,3}>>?(?: |$))+|^>([\w#-]))");
  static const RE2 log_prefix(
      R"(^(?:(?:[^\t]*\t[^\t]*\t)?\[?\d{4}-\d\d-\d\dT[\d:.]+Z\]?(?: \d\d[OE]\+?)?|#\d+ \d+\.\d+) ?)");
  static const RE2 list_prefix(R"(^\[(?:conda|pip3?)\] ?)");
  static const RE2 tag(R"((?i)</?(?:details|summary|pre|code|br|p|b|strong)(?:\s[^<>]*|/)?>)");
  RE2::GlobalReplace(&text, colour, "");
  RE2::GlobalReplace(&text, wide_space, " ");
  const std::string quoted = text;
  RE2::Replace(&text, quote, "\\1");
  line.logged = RE2::Replace(&text, log_prefix, "");
  line.verbatim = keeps_quoting && !line.logged ? quoted : text;
  RE2::Replace(&text, list_prefix, "");
  RE2::GlobalReplace(&text, tag, "");
}

// Outside a fence: escapes, a table's bars, and backticks around the whole line.
void drop_markdown(std::string& text) {
  static const RE2 escape(R"(\\([_#*\[\]+=~.-]))");
  static const RE2 inline_code(R"(^(?:[-*+] )?`+([^`]+)`+$)");
  static const RE2 table_row(R"(^\|[^|].*\|$)");
  RE2::GlobalReplace(&text, escape, "\\1");
  RE2::Replace(&text, inline_code, "\\1");
  if (RE2::FullMatch(text, table_row)) text = trim(replace_all(replace_all(text, "`", ""), "|", "  "));
}

bool take_prompt(std::string& text) {
  static const RE2 prompt(
      R"((?:\([\w./ -]+\) ?)?(?:(?:\[[^\]]*@[^\]]*\]|[\w.-]+@[\w.-]+(?:[: ][^$#%]*)?|[~/]\S* ?|\w+-[\d.]+)[$#%])"
      R"(|(?:PS )?[A-Z]:\\[^>]*>|\S* ?[$%\x{276f}]\s|\x{279c} +\S+\s|!|%)\s*(\S.*|))");
  static const RE2 bare_command(
      R"((?:[#>] ?)?((?:(?:python[\d.]* -m |uv )?pip3? (?:list|freeze)|(?:conda|mamba|micromamba) (?:list|env export))"
      R"(|dpkg(?:-query)? -[lW]|apt list|ulimit -a|lsb_release -\w+)(?: [-|].*)?|env|printenv):?)");
  return RE2::FullMatch(std::string(text), prompt, &text) || RE2::FullMatch(std::string(text), bare_command, &text);
}

}  // namespace

std::vector<Line> clean_lines(std::string_view text) {
  static const RE2 fence(R"((?:```+|~~~+)\s*([\w+#-]*)[^`]*)");
  static const RE2 language(
      "(?i)py(thon3?)?|c|cpp|c\\+\\+|rust|go|js|java|r|julia|make(file)?|cmake|diff|docker(file)?");
  std::vector<Line> lines;
  bool fenced = false;
  bool code = false;
  bool fence_is_quoted = false;
  std::string fence_language;
  for (std::string raw : split_lines(text)) {
    const bool blank = trim(raw).empty();
    const bool is_quoted = raw.starts_with('>');
    Line& line = lines.emplace_back(Line{.fenced = fenced, .language = fence_language});
    drop_wrapping(raw, fenced && !fence_is_quoted, line);
    line.text = trim(raw);
    line.indent = raw.find_first_not_of(" \t");
    if (line.text.starts_with("##[group]") || line.text == "##[endgroup]") {
      line.kind = Line::Kind::markup;
      continue;
    }
    if (std::string name; RE2::FullMatch(line.text, fence, &name) && name.size() < 16 && !contains(line.text, "==")) {
      fenced = !fenced;
      code = fenced && RE2::FullMatch(name, language);
      fence_language = fenced ? to_lower(name) : "";
      fence_is_quoted = is_quoted;
      line.kind = Line::Kind::markup;
      continue;
    }
    // A fence that shares its line with the first or last of its content.
    if (line.text.starts_with("```") != line.text.ends_with("```")) {
      fenced = line.text.starts_with("```");
      line.text = trim(replace_all(line.text, "```", ""));
      line.verbatim = replace_all(line.verbatim, "```", "");
    }
    if (!line.fenced) drop_markdown(line.text);
    if (line.text.empty()) {
      if (!blank && !line.fenced) line.kind = Line::Kind::markup;
    } else if (take_prompt(line.text)) {
      line.kind = Line::Kind::prompt;
    } else if (code) {
      line.kind = Line::Kind::code;
    }
  }
  return lines;
}

}  // namespace reprobox::pasted

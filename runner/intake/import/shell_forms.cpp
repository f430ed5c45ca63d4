// What a shell says of itself: env, export -p, ulimit -a and umask.
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "runner/intake/import/forms.hpp"
#include "sandbox/base/units.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::pasted {
namespace {

constexpr std::size_t longest_value = 200;  // in lines

// By the names that bash, zsh, dash and BusyBox use.
std::string limit_named(const std::string& name) {
  if (name.starts_with("stack")) return "stack";
  if (name == "open files" || name == "nofiles" || name == "file descriptors") return "nofile";
  if (name == "virtual memory" || name == "vmemory" || name == "address space") return "address_space";
  if (name == "file size" || name == "file") return "file_size";
  return name == "max user processes" || name == "processes" || name == "process" ? "processes" : "";
}

bool take_limit(Cursor& cursor, const std::string& limit, const std::string& text) {
  const std::optional<std::uint64_t> number = parse_number(text);
  if (limit.empty()) return cursor.leave_out(form::ulimit, "a limit that no manifest sets");
  const bool as_by_default = limit == "processes" ? !number || *number >= sandbox::Limits().processes
                                                  : !number && limit != "stack" && limit != "nofile";
  if (as_by_default) return cursor.heading(form::ulimit);
  std::string value = text;
  if (number && limit != "nofile" && limit != "processes") {
    const bool half_blocks = limit == "file_size" && !contains(cursor.text(), "blocks, -f");  // bash alone counts KiB
    value = exact_size(*number * (half_blocks ? 512 : kibibyte));
  }
  return cursor.found(form::ulimit, {"limits", limit, value, "", false});
}

bool is_assignment(const std::string& text) {
  static const RE2 assignment(R"((?:declare -\w+ |export )?[A-Z_][A-Z0-9_]*=.*)");
  return RE2::FullMatch(text, assignment);
}

// The value of one shell word. Nothing if its quotes stay open, or more words follow, or it must be expanded.
std::optional<std::string> unquoted(const std::string& word) {
  static const RE2 part(R"re((?s)'([^']*)'|"((?:[^"\\$`]|\\.)*)"|((?:[^\s'"\\$`;]|\\.)+))re");
  static const RE2 escape(R"(\\([\\"$` ']))");
  std::string value, literal, quoted, bare;
  re2::StringPiece rest(word);
  while (RE2::Consume(&rest, part, &literal, &quoted, &bare)) {
    quoted += bare;
    RE2::GlobalReplace(&quoted, escape, "\\1");
    value += literal + quoted;
  }
  return rest.empty() ? std::optional(value) : std::nullopt;
}

// In a script or a .env file, a # after a blank starts a comment unless it is within quotes.
std::string without_comment(std::string value) {
  static const RE2 commented(R"re(^("(?:[^"\\]|\\.)*"|'[^']*'||[^"'].*?)\s+#.*)re");
  RE2::Replace(&value, commented, "\\1");
  return trim(value);
}

bool take_exported(Cursor& cursor, const std::string& name, std::string word) {
  const bool declared = cursor.text().starts_with("declare");
  for (std::size_t end = cursor.at; end < std::min(cursor.lines.size(), cursor.at + longest_value); ++end) {
    if (end > cursor.at && (!declared || is_assignment(cursor.lines[end].text))) break;
    if (end > cursor.at) word += "\n" + cursor.lines[end].text;
    if (const std::optional<std::string> value = unquoted(word)) {
      cursor.at = end;
      return cursor.found(form::env, {"env", name, *value, "", false});
    }
  }
  return cursor.leave_out(form::env, "its value needs a shell");
}

bool skip_function(Cursor& cursor) {
  const std::size_t end = std::min(cursor.lines.size(), cursor.at + longest_value);
  for (std::size_t at = cursor.at; at < end; ++at) {
    if (cursor.lines[at].text != "}" || cursor.lines[at].indent > cursor.line().indent) continue;
    cursor.at = at;
    break;
  }
  return cursor.leave_out(form::env, "a shell function");
}

}  // namespace

bool read_ulimit(Cursor& cursor) {
  static const RE2 row(R"((-\w(?: \d+)?: +)?([A-Za-z][A-Za-z -]*?)? *((?:\([^)]*\) *)*)\s(unlimited|\d{1,15}))");
  static const RE2 one_limit("ulimit -([snv])");
  static const RE2 flag(R"(-\w\))");
  static const RE2 dash_row(R"((time|file|data|stack|coredump|memory|vmemory)\(\w+\) .*)");
  if (cursor.in(form::umask) && RE2::FullMatch(cursor.text(), "0?[0-7]{3}")) {
    return cursor.found(form::umask, {"system", "umask", cursor.text().substr(cursor.text().size() - 3), "", false});
  }
  std::string option, name, unit, value;
  if (cursor.at > 0 && RE2::FullMatch(cursor.lines[cursor.at - 1].text, one_limit, &option) &&
      (cursor.text() == "unlimited" || parse_number(cursor.text()))) {
    return take_limit(cursor, option == "s" ? "stack" : option == "n" ? "nofile" : "address_space", cursor.text());
  }
  if (!RE2::FullMatch(cursor.text(), row, &option, &name, &unit, &value)) return false;
  const bool sure = !option.empty() || RE2::PartialMatch(unit, flag) || RE2::FullMatch(cursor.text(), dash_row);
  return (sure || cursor.in(form::ulimit)) && take_limit(cursor, limit_named(to_lower(trim(name))), value);
}

bool read_variable(Cursor& cursor) {
  static const RE2 assignment(R"((declare -\w*x\w* |export )?([A-Za-z_]\w*)=(.*))");
  if (cursor.text().starts_with("BASH_FUNC_")) return skip_function(cursor);
  std::string keyword, name, value;
  if (!RE2::FullMatch(cursor.text(), assignment, &keyword, &name, &value)) return false;
  if (!cursor.state.printed_by_env && !keyword.starts_with("declare")) value = without_comment(value);
  if (!keyword.empty()) return take_exported(cursor, name, value);
  if (cursor.line().kind == Line::Kind::code) return false;
  // Alone, `A=1 ./run` is a command and `n=1` is code. Among other variables both are variables.
  const bool accompanied = cursor.in(form::env) || is_assignment(cursor.near(1));
  const bool alone = is_assignment(cursor.text()) && name.size() > 1 && (!contains(value, " ") || unquoted(value));
  if (!accompanied && !alone) return false;
  // Around a whole value, quotes come from a script or a .env file.
  if (value.starts_with('"') || value.starts_with('\'')) value = unquoted(value).value_or(value);
  return cursor.found(form::env, {"env", name, value, "", false});
}

}  // namespace reprobox::pasted

// pip freeze, pip list, and the inline metadata of a script.
#include <re2/re2.h>

#include "images/pip/line.hpp"
#include "runner/formats/toml/toml.hpp"
#include "runner/intake/import/forms.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::pasted {
namespace {

// A requirement without its bullet, a comment or hashes on further lines.
std::string bare_requirement(std::string text) {
  static const RE2 around(R"(^[-*+]\s+|\s+#.*$|\s*\\$)");
  RE2::GlobalReplace(&text, around, "");
  return text;
}

bool is_pin(const std::string& text) {
  static const RE2 pin(
      R"([A-Za-z0-9][\w.-]*(\[[\w, -]+\])?(===?v?\d+[.!][\w.+!*-]+| @ \w[\w+]*:\S+)(\s*;.*|\s+--hash.*)?)");
  return RE2::FullMatch(bare_requirement(text), pin);
}

}  // namespace

bool take_requirement(Cursor& cursor, std::string_view form, const std::string& text) {
  namespace pip = images::pip;
  if (text.starts_with("-e") || text.starts_with("--editable")) return cursor.leave_out(form, "an editable install");
  if (pip::is_option_line(text)) return cursor.leave_out(form, "an option of pip");
  if (contains(text, "git+")) return cursor.leave_out(form, "installed from a repository");
  pip::Requirement requirement;
  try {
    requirement = pip::parse_requirement(text);
  } catch (const Error&) {
    return cursor.leave_out(form, "not a requirement that pip would read");
  }
  const std::string name = pip::normal_name(requirement.name);
  if (name == "python") {
    std::string version;
    if (RE2::FullMatch(requirement.specifiers, R"(==(\d\.\d+(?:\.\d+)?)(?:\.\*)?)", &version)) {
      return cursor.found(form, {"python", "", version, "", false});
    }
    return cursor.found(form, {"pythons", "", requirement.specifiers, "", false});
  }
  if (name == "pkg-resources") return cursor.leave_out(form, "a part of Debian's pip that no index has");
  if (!requirement.location.empty() && (name.empty() || !pip::is_web_address(requirement.location))) {
    const bool from_conda = RE2::PartialMatch(requirement.location, "/work(/|$)|/croot/|conda");
    return cursor.leave_out(form, from_conda ? "installed by conda, so only `conda list` gives its version"
                                             : "installed from a file that is not at hand");
  }
  // One package may stand twice, for different Pythons.
  const std::string key = requirement.marker.empty() ? name : name + ";" + requirement.marker;
  return cursor.found(form, {"pip", key, pip::text_of(requirement), "", false});
}

bool read_pip_freeze(Cursor& cursor) {
  static const RE2 loose(R"([A-Za-z0-9][\w.-]*(\[[\w, -]+\])?\s*[<>=!~]=?=?\s*v?\d[\w.,*+!<>=~ -]*(;.*)?)");
  static const RE2 option(R"(-e \S+|--?(i|f|r|c|index-url|extra-index-url|find-links|hash)[ =]\S.*)");
  static const RE2 bare_name(R"([a-z][\w.-]*(\[[\w, -]+\])?)");
  const std::string text = bare_requirement(cursor.text());
  if (is_pin(text)) return take_requirement(cursor, form::pip_freeze, text);
  if (!cursor.in(form::pip_freeze) && !is_pin(cursor.near(1))) return false;
  const bool assigns = !contains(text, "==") && text.find_first_of("<>!~") == std::string::npos;
  const bool amid = is_pin(cursor.near(-1)) && is_pin(cursor.near(1));
  const bool fits = RE2::FullMatch(text, option) || (!assigns && RE2::FullMatch(text, loose)) ||
                    (amid && RE2::FullMatch(text, bare_name));
  return fits && take_requirement(cursor, form::pip_freeze, text);
}

bool read_script_metadata(Cursor& cursor) {
  if (cursor.text() != "# /// script") return false;
  std::string block(cursor.at, '\n');  // so that an error names the report's line
  std::size_t end = cursor.at;
  for (; end < cursor.lines.size() && (cursor.lines[end].text.starts_with('#') || cursor.lines[end].text.empty());
       ++end) {
    if (!cursor.lines[end].text.empty()) block += trim(cursor.lines[end].verbatim) + "\n";
    if (cursor.lines[end].text == "# ///") break;
  }
  const Json metadata = script_metadata(block, cursor.entry.file).value_or(Json::object());
  cursor.at = std::min(end, cursor.lines.size() - 1);
  try {
    for (const std::string& line : metadata.value("dependencies", Strings())) {
      take_requirement(cursor, form::script_metadata, line);
    }
    const std::string pythons = metadata.value("requires-python", "");
    if (!pythons.empty()) take_requirement(cursor, form::script_metadata, "python" + pythons);
    const std::string day = metadata.value(Json::json_pointer("/tool/uv/exclude-newer"), "").substr(0, 10);
    if (RE2::FullMatch(day, R"(\d{4}-\d\d-\d\d)")) cursor.found(form::script_metadata, {"as_of", "", day, "", false});
  } catch (const Json::exception&) {
    throw Error(Fault::input,
                fmt::format("{}:{}: this metadata has a value of the wrong type", cursor.entry.file, cursor.entry.line),
                "`dependencies` is a list of strings, and `requires-python` a string.");
  }
  return cursor.heading(form::script_metadata);
}

bool read_pip_list(Cursor& cursor) {
  static const RE2 columns(R"((?i)Package\s+Version(\s+(?:Build|Editable|Location|Latest|Installer).*)?)");
  static const RE2 rule(R"([-:\s]{5,})");
  static const RE2 row(R"(([A-Za-z0-9][\w.-]*)\s+\(?(\d[\w.+!-]*)\)?(?:\s\s*(/.*|[A-Z]:\\.*|\d.*))?)");
  static const RE2 sure_row(R"([A-Za-z][\w.-]*(\s\s+\d+\.[\w.+!-]+| \(\d+\.[\w.+!-]+\)))");
  if (RE2::FullMatch(cursor.text(), columns)) return cursor.heading(form::pip_list);
  if (cursor.in(form::pip_list) && RE2::FullMatch(cursor.text(), rule)) return cursor.heading(form::pip_list);
  std::string name, version, location;
  if (!RE2::FullMatch(cursor.text(), row, &name, &version, &location)) return false;
  const bool in_a_run = RE2::FullMatch(cursor.near(1), sure_row) && RE2::FullMatch(cursor.near(2), sure_row);
  if (!cursor.in(form::pip_list) && !(in_a_run && RE2::FullMatch(cursor.text(), sure_row))) return false;
  if (location.find_first_of("/\\") != std::string::npos && !contains(location, "-packages")) {
    return cursor.leave_out(form::pip_list, "an editable install");
  }
  return take_requirement(cursor, form::pip_list, name + "==" + version);
}

}  // namespace reprobox::pasted

// Versions that a report gives in passing: in the paths of a traceback, and in sentences.
#include <fmt/core.h>
#include <re2/re2.h>

#include <array>

#include "images/pip/line.hpp"
#include "runner/intake/import/forms.hpp"
#include "runner/intake/import/labels.hpp"

namespace reprobox::pasted {
namespace {

// "numpy 1.26.4" does not say who installs it. So it counts only where it worked, to amend a list that has the name.
void take_mentions(Cursor& cursor, const std::string& clause, bool worked) {
  static const RE2 mention(
      R"(\b([A-Za-z][\w.-]*)`?(==| v| version | )`?(\d+\.\d+(?:\.\d+)*(?:(?:a|b|rc|\.post)\d+)?)\b(\+|\.x)?)");
  std::string name, joint, version, open_ended;
  for (re2::StringPiece rest(clause); RE2::FindAndConsume(&rest, mention, &name, &joint, &version, &open_ended);) {
    const std::string key = images::pip::normal_name(name);
    if (!open_ended.empty()) continue;
    if (key == "python") {
      if (version.starts_with("3.")) cursor.entry.facts.push_back({"python", "", version, "", true, worked});
      continue;
    }
    if (worked || joint == "==")
      cursor.entry.facts.push_back({"pip", key, fmt::format("{}=={}", key, version), "", true, worked});
    if (worked) cursor.entry.facts.push_back({"conda", key, fmt::format("{}={}", key, version), "", true, true});
  }
}

}  // namespace

std::string python_in_path(const std::string& text) {
  static const RE2 path(R"([/\\]lib(?:64)?/python(\d)\.(\d+)t?/|\\Python(3)(\d+)\\|-cp(3)(\d+)-cp3\d+m?-)");
  std::array<std::string, 6> parts;
  if (!RE2::PartialMatch(text, path, parts.data(), &parts[1], &parts[2], &parts[3], &parts[4], &parts[5])) return "";
  return parts[0] + parts[2] + parts[4] + "." + parts[1] + parts[3] + parts[5];
}

std::set<std::string> modules_in(const std::vector<Line>& lines) {
  static const RE2 use(R"((?:^(?:>>> |In \[\d+\]: )?(?:import|from) |-packages[/\\]|\bpip3? install )([A-Za-z]\w*))");
  std::set<std::string> modules;
  for (const Line& line : lines) {
    if (std::string name; RE2::PartialMatch(trim(line.verbatim), use, &name))
      modules.insert(images::pip::normal_name(name));
  }
  return modules;
}

bool read_python_path(Cursor& cursor) {
  const std::string python = python_in_path(cursor.text());
  if (python.empty()) return false;
  cursor.entry.form = form::path;
  cursor.entry.facts.push_back({"python", "", python, "", true});
  return true;
}

bool read_sentence(Cursor& cursor) {
  const Line& line = cursor.line();
  if (line.fenced || line.logged || line.text.starts_with("<!--") || contains(line.text, "e.g.")) return false;
  Label label = Label::none;
  for (const std::string& clause : clauses_of(line.text)) {
    // "It works with 1.0 but not with 2.0" takes the second part's meaning from the first.
    const bool turns = label != Label::none && RE2::PartialMatch(clause, "(?i)^(but not|until|till)");
    const Label opposite = label == Label::works ? Label::fails : Label::works;
    label = turns ? opposite : label_in(clause);
    take_mentions(cursor, clause, label == Label::works);
  }
  if (cursor.entry.facts.empty()) return false;
  cursor.entry.form = form::sentence;
  return true;
}

}  // namespace reprobox::pasted

#include "runner/intake/project/poetry.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include "runner/intake/locks/markers.hpp"

namespace reprobox::project {
namespace {

// ^ lets all change after the first number that is not 0, and ~ all after the second.
std::string ceiling_of(const std::string& sign, const std::string& version) {
  Strings numbers = split(version.substr(0, version.find_first_not_of("0123456789.")), ".");
  std::size_t last = 0;
  while (last + 1 < numbers.size() && (sign == "^" ? numbers[last] == "0" : last == 0)) ++last;
  numbers.resize(last + 1);
  numbers[last] = std::to_string(parse_number(numbers[last]).value_or(0) + 1);
  return join(numbers, ".");
}

Strings clauses_of(const std::string& constraint) {
  static const RE2 clause(R"(([\^~<>=!]*)\s*v?(\d[\w.*+!-]*))");
  Strings clauses;
  re2::StringPiece rest(constraint);
  for (std::string sign, version; RE2::FindAndConsume(&rest, clause, &sign, &version);) {
    if (sign == "^" || sign == "~") {
      clauses.insert(clauses.end(), {">=" + version, "<" + ceiling_of(sign, version)});
    } else {
      clauses.push_back((sign.empty() || sign == "=" ? "==" : sign) + version);
    }
  }
  return clauses;
}

std::string line_for(const std::string& name, const Json& entry) {
  if (entry.is_string()) return name + poetry_range(entry);
  if (entry.contains("path")) return "./" + entry.at("path").get<std::string>();
  const Strings extras = entry.value("extras", Strings());
  std::string line = extras.empty() ? name : fmt::format("{}[{}]", name, join(extras, ","));
  if (entry.contains("git")) return line + " @ git+" + entry.at("git").get<std::string>();
  line += entry.contains("url") ? " @ " + entry.at("url").get<std::string>() : poetry_range(entry.value("version", ""));
  Strings conditions;
  for (const std::string& clause : split(poetry_range(entry.value("python", "")), ",")) {
    const std::size_t start = clause.find_first_of("0123456789");
    conditions.push_back(fmt::format("{} {} '{}'",
                                     split(clause, ".").size() > 2 ? "python_full_version" : "python_version",
                                     clause.substr(0, start), clause.substr(start)));
  }
  if (entry.contains("platform")) conditions.push_back("sys_platform == '" + entry.value("platform", "") + "'");
  if (entry.contains("markers")) conditions.push_back("(" + entry.value("markers", "") + ")");
  return conditions.empty() ? line : line + " ; " + join(conditions, " and ");
}

void add_poetry_table(const Json& table, const Strings& wanted, Strings& lines) {
  for (const auto& [name, given] : table.items()) {
    if (to_lower(name) == "python") continue;
    for (const Json& entry : given.is_array() ? given : Json::array({given})) {
      const bool is_optional = entry.is_object() && entry.value("optional", false);
      if (!is_optional || std::ranges::count(wanted, to_lower(name)) > 0) lines.push_back(line_for(name, entry));
    }
  }
}

}  // namespace

std::string poetry_range(const std::string& constraint) {
  const Strings alternatives = split(constraint, "|");
  if (alternatives.size() < 2) return join(clauses_of(constraint), ",");
  Strings clauses;
  for (const std::string& clause : clauses_of(alternatives.front())) {
    if (clause.starts_with('>')) clauses.push_back(clause);
  }
  for (const std::string& clause : clauses_of(alternatives.back())) {
    if (clause.starts_with('<')) clauses.push_back(clause);
  }
  return join(clauses, ",");
}

Strings poetry_requirements(const Json& table) {
  if (!table.is_object()) return {};
  const Json extras = table.value("extras", Json::object());
  Strings wanted;
  for (const auto& [extra, names] : extras.items()) {
    for (const Json& name : locks::is_usual_group(extra) ? names : Json())
      wanted.push_back(to_lower(name.get<std::string>()));
  }
  Strings lines;
  for (const char* key : {"dependencies", "dev-dependencies"})
    add_poetry_table(table.value(key, Json()), wanted, lines);
  const Json groups = table.value("group", Json::object());
  for (const auto& [name, group] : groups.items()) {
    if (locks::is_usual_group(name)) add_poetry_table(group.value("dependencies", Json()), wanted, lines);
  }
  return lines;
}

}  // namespace reprobox::project

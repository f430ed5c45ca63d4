#include "runner/formats/toml/toml.hpp"

#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 32
// Some malformed text trips the parser's assertions just before it is refused, and NDEBUG makes assumptions of them.
#define TOML_ASSERT(condition) static_cast<void>(0)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include <algorithm>
#include <sstream>

#include "sandbox/base/error.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox {
namespace {

constexpr std::ptrdiff_t most_dots = 2000;
constexpr std::size_t deepest_table = 64;

Json json_of(const toml::node& node, const std::string& name, std::size_t depth) {
  if (depth > deepest_table) {
    throw Error(Fault::input, fmt::format("{}:{}: this nests deeper than the limit of {} levels", name,
                                          node.source().begin.line, deepest_table));
  }
  if (const toml::table* table = node.as_table()) {
    Json object = Json::object();
    for (const auto& [key, value] : *table) object[std::string(key.str())] = json_of(value, name, depth + 1);
    return object;
  }
  if (const toml::array* array = node.as_array()) {
    Json items = Json::array();
    for (const toml::node& item : *array) items.push_back(json_of(item, name, depth + 1));
    return items;
  }
  if (node.is_string()) return node.as_string()->get();
  if (node.is_integer()) return node.as_integer()->get();
  if (node.is_floating_point()) return node.as_floating_point()->get();
  if (node.is_boolean()) return node.as_boolean()->get();
  std::ostringstream moment;
  if (node.is_date()) moment << node.as_date()->get();
  if (node.is_time()) moment << node.as_time()->get();
  if (node.is_date_time()) moment << node.as_date_time()->get();
  return moment.str();
}

// toml++ has no limit on the parts of a dotted key, and frees its tables by recursion.
void refuse_dot_flood(std::string_view text, const std::string& name) {
  const Strings lines = split_lines(text);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (std::ranges::count(lines[i], '.') <= most_dots) continue;
    throw Error(Fault::input, fmt::format("{}:{}: more than the limit of {} dots in a line", name, i + 1, most_dots),
                "Break the line up.");
  }
}

}  // namespace

Json parse_toml(std::string_view text, const std::string& name) {
  refuse_dot_flood(text, name);
  try {
    return json_of(toml::parse(text), name, 0);
  } catch (const toml::parse_error& error) {
    throw Error(Fault::input,
                fmt::format("{}:{}: this is not valid TOML: {}", name, error.source().begin.line, error.description()),
                "Look for a missing quote or bracket, or the marks of a merge conflict.");
  }
}

std::optional<Json> script_metadata(std::string_view text, const std::string& name) {
  const Strings lines = split_lines(text);
  const auto start = std::ranges::find(lines, "# /// script", trim);
  if (start == lines.end()) return std::nullopt;
  // Blank lines in front keep the line numbers those of the script.
  std::string block(start - lines.begin() + 1, '\n');
  std::size_t closed = 0;
  for (auto line = start + 1; line != lines.end() && (*line == "#" || line->starts_with("# ")); ++line) {
    if (trim(*line) == "# ///") closed = block.size();
    block += line->substr(std::min<std::size_t>(2, line->size())) + "\n";
  }
  if (closed == 0) {
    throw Error(Fault::input,
                fmt::format("{}:{}: this block of metadata is never closed", name, start - lines.begin() + 1),
                "Start each of its lines with `# `, and end it with `# ///`.");
  }
  return parse_toml(block.substr(0, closed), name);
}

}  // namespace reprobox

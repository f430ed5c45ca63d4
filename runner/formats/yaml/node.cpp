#include "runner/formats/yaml/node.hpp"

#include <algorithm>
#include <set>

#include "sandbox/base/error.hpp"

namespace reprobox::yaml {
namespace {

std::string describe(const Node& node) {
  const std::string name = node.key.empty() ? "this" : fmt::format("`{}`", printable_line(node.key, 60));
  if (node.is_null()) return name + " is empty";
  return fmt::format("{} is {}", name, node.is_text() ? "a single value" : node.is_list() ? "a list" : "a map");
}

std::string like(std::string_view example) { return fmt::format("Write it like this: {}", example); }

Node convert(const Json& value, const Place& place) {
  Node node{.place = place, .key_place = place};
  if (value.is_structured()) {
    node.type = value.is_array() ? Node::Type::list : Node::Type::map;
    for (const auto& item : value.items()) {
      node.items.push_back(convert(item.value(), place));
      if (node.is_map()) node.items.back().key = item.key();
    }
  } else if (!value.is_null()) {
    node.type = Node::Type::text;
    node.text = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return node;
}

// A misspelling, or else a longer or shorter word for a key: `environment`, `architecture`, `sys`.
std::optional<std::string> nearest_key(const std::string& name, const Strings& known) {
  if (std::optional<std::string> misspelt = nearest_word(name, known)) return misspelt;
  for (const std::string& key : known) {
    if (std::min(key.size(), name.size()) >= 3 && (name.starts_with(key) || key.starts_with(name))) return key;
  }
  return std::nullopt;
}

}  // namespace

std::string Place::annotate(std::string_view message) const {
  const Strings lines = split_lines(document->text);
  if (line < 0 || lines.empty()) return fmt::format("{}: {}", document->name, message);
  const std::size_t row = std::min<std::size_t>(line, lines.size() - 1);
  const std::string& source = lines[row];
  const std::size_t caret = std::cmp_equal(row, line) ? std::min<std::size_t>(column, source.size()) : source.size();
  const std::size_t start = caret > 80 ? caret - 60 : 0;
  const auto letters = [](const std::string& text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
  };
  return fmt::format("{}:{}:{}: {}\n  {}\n  {}^", document->name, row + 1, letters(source.substr(0, caret)) + 1,
                     message, printable_line(source.substr(start), 120),
                     std::string(letters(printable_line(source.substr(start, caret - start))), ' '));
}

void Place::fail(std::string_view message, std::string remedy) const {
  const Strings lines = split_lines(document->text);
  const std::string source = line >= 0 && std::cmp_less(line, lines.size()) ? lines[line] : "";
  // What a copy from a web page brings along explains nearly any error on its line.
  if (source.starts_with("```")) remedy = "Remove the Markdown fence.";
  if (contains(source, "\u00a0")) {
    remedy += remedy.empty() ? "" : "\n";
    remedy += "This line holds a no-break space, which YAML does not read as a space.";
  }
  throw Error(Fault::input, annotate(message), std::move(remedy));
}

void Node::fail(std::string_view message, std::string remedy) const {
  // The parser places an empty value at whatever follows it.
  (is_null() && key_place.document ? key_place : place).fail(message, std::move(remedy));
}

const std::string& Node::as_text(std::string_view example) const {
  if (!is_text()) fail(describe(*this) + ", but needs a single value", like(example));
  if (text.find('\0') != std::string::npos) fail("a value cannot hold a NUL character");
  return text;
}

Strings Node::as_texts(std::string_view example) const {
  if (!is_list()) fail(describe(*this) + ", but needs a list", like(example));
  Strings texts;
  for (const Node& item : items) {
    if (!item.is_text()) item.fail(describe(item) + ", but needs to be text", "Put it in quotes.");
    texts.push_back(item.as_text(example));
  }
  return texts;
}

bool Node::as_flag() const {
  const std::string word = to_lower(as_text(key + ": true"));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  fail(fmt::format("`{}` is neither true nor false", printable_line(text, 60)), like(key + ": true"));
}

const std::vector<Node>& Node::as_map(std::string_view example) const {
  if (!is_map() && !is_null()) fail(describe(*this) + ", but needs a map", like(example));
  return items;
}

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find_if(items, [&](const Node& item) { return to_lower(item.key) == name; });
  return found == items.end() ? nullptr : &*found;
}

void Node::allow_keys(const Strings& known, std::string_view where) const {
  std::set<std::string> seen;
  for (const Node& item : items) {
    const std::string name = to_lower(item.key);
    if (!seen.insert(name).second) item.key_place.fail(fmt::format("duplicate key `{}`", name), "Keep one of the two.");
    const bool only_holds_an_anchor = item.anchored && name.starts_with("x-");
    if (only_holds_an_anchor || std::ranges::find(known, name) != known.end()) continue;
    const std::optional<std::string> nearest = nearest_key(name, known);
    item.key_place.fail(
        fmt::format("unknown key `{}` in {}", printable_line(item.key, 60), where),
        nearest ? fmt::format("Did you mean `{}`?", *nearest) : fmt::format("The keys here are {}.", listed(known)));
  }
}

Node from_json(const Json& value, const std::string& origin) {
  return convert(value, Place{std::make_shared<Document>(Document{origin})});
}

}  // namespace reprobox::yaml

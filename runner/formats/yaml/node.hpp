// A YAML or JSON document as a tree whose nodes know where they were written. Every scalar stays the text it was.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sandbox/base/json.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::yaml {

constexpr std::size_t largest_document = 2 * mebibyte;

struct Document {
  std::string name;
  std::string text;
};

struct Place {
  std::shared_ptr<const Document> document;
  int line = -1;  // from 0; unknown in JSON
  int column = 0;

  // The message under "file:line:column", followed by the line and a caret.
  std::string annotate(std::string_view message) const;
  [[noreturn]] void fail(std::string_view message, std::string remedy = {}) const;
};

struct Node {
  enum class Type { null, text, list, map };

  Type type = Type::null;
  std::string text;
  std::vector<Node> items;  // of a list or a map, in order
  Place place;
  std::string key;  // within a map
  Place key_place;
  bool anchored = false;
  bool joins_lines = false;  // text without quotes, `|` or `>` that runs over several lines

  bool is_null() const { return type == Type::null; }
  bool is_text() const { return type == Type::text; }
  bool is_list() const { return type == Type::list; }
  bool is_map() const { return type == Type::map; }

  // Each of these fails if the node is something else, showing `example` as the remedy.
  const std::string& as_text(std::string_view example) const;
  Strings as_texts(std::string_view example) const;
  bool as_flag() const;
  const std::vector<Node>& as_map(std::string_view example) const;  // null reads as empty

  // Keys of ours, unlike variables' and files' names, ignore letter case.
  const Node* find(std::string_view name) const;
  // Fails at a key that is not one of `known`, naming the nearest, or that stands twice in different case.
  void allow_keys(const Strings& known, std::string_view where) const;

  [[noreturn]] void fail(std::string_view message, std::string remedy = {}) const;
};

Node from_json(const Json& value, const std::string& origin);

}  // namespace reprobox::yaml

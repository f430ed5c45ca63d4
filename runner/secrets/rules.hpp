// rules.yaml, compiled. Only this folder includes it.
#pragma once

#include <re2/re2.h>
#include <re2/set.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sandbox/base/text.hpp"

namespace reprobox::secrets {

// Alternatives, over bytes.
class Pattern {
 public:
  explicit Pattern(const Strings& alternatives);
  explicit Pattern(const char* text) : Pattern(Strings{text}) {}

  bool matches(std::string_view whole) const;
  bool occurs_in(std::string_view text) const;
  // The length of the match at the start of `text`.
  std::optional<std::size_t> prefix_of(std::string_view text) const;
  // The first match from `start` on, or that group of it, as a part of `text`.
  std::optional<std::string_view> find(std::string_view text, std::size_t start = 0, int group = 0) const;

 private:
  std::unique_ptr<RE2> compiled_;
};

struct Shape {
  std::string label;
  Pattern pattern;
};

struct Rules {
  struct {
    Pattern candidates, certain, likely, possible, never, of_private_files;
  } names;
  struct {
    Pattern switches, quantities, data, numbered_words, paths_and_versions, placeholders, code, calls, common_words;
  } values;
  struct {
    Pattern names, values;
  } harmless;
  struct {
    Pattern by_name, unless_code, never, by_content, binary;
  } private_files;
  struct {
    Pattern code, shell, settings, json, xml;
  } kinds;
  Pattern compressed;
  std::vector<Shape> shapes;
  std::unique_ptr<RE2::Set> all_shapes;  // tells in one pass which of them occur
};

const Rules& rules();

}  // namespace reprobox::secrets

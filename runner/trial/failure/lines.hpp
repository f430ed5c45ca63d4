// A stream's text as the lines that a person would see.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "sandbox/base/text.hpp"

namespace reprobox::failures {

using Lines = std::span<const std::string>;

// Without colour codes, control characters, trailing blanks and text that a carriage return wrote over. The output of
// a build that pip or uv quotes loses its margin, so that it reads as the compiler or Python wrote it.
Strings visible_lines(std::string_view text);

// Empty past either end.
std::string_view line_at(Lines lines, std::size_t index);
std::size_t indent_of(std::string_view line);
Lines lines_between(Lines lines, std::size_t begin, std::size_t end);
// Without the indent that they all share.
Strings dedented(Lines lines);
// The first `most` that are not blank.
Strings first_filled(Lines lines, std::size_t most);
// The first few that are not blank, trimmed and joined by newlines.
std::string message_from(Lines lines);

// The first index from `begin` whose line meets `condition`, or else where the look ended: `most` lines on at most.
template <typename Condition>
std::size_t find_line(Lines lines, std::size_t begin, const Condition& condition,
                      std::size_t most = std::string::npos) {
  std::size_t index = std::min(begin, lines.size());
  while (index < lines.size() && index - begin < most && !condition(lines[index])) ++index;
  return index;
}

inline bool is_unindented(std::string_view line) { return indent_of(line) == 0; }
inline bool is_filled(std::string_view line) { return !line.empty(); }

}  // namespace reprobox::failures

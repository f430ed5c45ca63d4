// A stretch of text that is to be hidden.
#pragma once

#include <cctype>
#include <string>
#include <string_view>

namespace reprobox {

struct Replacement {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;
  std::string label;   // for the list of what was hidden
  char padding = '_';  // fills up `text` where the length must stay
};

// False outside the text, so `at` may be one before its start.
inline bool is_word_character(std::string_view text, std::size_t at) {
  return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
}

}  // namespace reprobox

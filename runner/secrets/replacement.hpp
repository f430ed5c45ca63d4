// A stretch of text that is to be hidden.
#pragma once

#include <cctype>
#include <string>
#include <string_view>
#include <vector>

namespace reprobox {

// An entry in the list of what was hidden.
struct Label {
  std::string text;
  bool is_name = false;  // of a variable or setting, which --keep-secret takes; otherwise a description

  bool operator<(const Label& other) const { return text < other.text; }
};

struct Replacement {
  std::size_t begin = 0;
  std::size_t end = 0;
  Label label;
  std::string text;    // empty for a secret, which becomes the marker
  char padding = '_';  // fills up `text` where the length must stay

  std::string_view in(std::string_view whole) const { return whole.substr(begin, end - begin); }
};

// `found` is in order and has no overlaps.
inline std::string with_replacements(std::string_view text, const std::vector<Replacement>& found) {
  std::string result;
  std::size_t done = 0;
  for (const Replacement& one : found) {
    result.append(text.substr(done, one.begin - done)).append(one.text);
    done = one.end;
  }
  return result.append(text.substr(done));
}

// False outside the text, so `at` may be one before its start.
inline bool is_word_character(std::string_view text, std::size_t at) {
  return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
}

}  // namespace reprobox

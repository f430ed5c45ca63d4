// Regular expressions over a program's output.
#pragma once

#include <re2/re2.h>

#include <string>
#include <string_view>

namespace reprobox::failures {

// Takes time linear in the text, and works on bytes, since output need not be UTF-8.
class Pattern {
 public:
  explicit Pattern(const std::string& expression) : expression_(expression, RE2::Latin1) {}

  // Whether it matches anywhere in `text`. If so, `groups` get the first groups.
  template <typename... Groups>
  bool operator()(std::string_view text, Groups*... groups) const {
    return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), expression_, groups...);
  }

  void replace(std::string& text, const char* replacement) const {
    RE2::GlobalReplace(&text, expression_, replacement);
  }

 private:
  RE2 expression_;
};

}  // namespace reprobox::failures

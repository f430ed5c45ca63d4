// What a reporter's words say of a list: that it works, or that it fails.
#pragma once

#include "runner/intake/import/lines.hpp"
#include "runner/intake/import/reading.hpp"

namespace reprobox::pasted {

// The last such word counts: "it worked last week, and now crashes with:".
Label label_in(const std::string& text);

// A sentence's parts, each of which may say something else.
Strings clauses_of(const std::string& text);

// A file's name labels all of it, a heading its section, and a sentence only the list that follows closely.
class Labeller {
 public:
  explicit Labeller(const std::string& file) : of_file_(label_in(file.substr(file.rfind('/') + 1))) {}

  // Returns whether the words hold a label. Those that point upwards label the last list of `entries`.
  bool hear(const Line& words, std::vector<Entry>& entries);
  // For a line of a list.
  Label take();
  Label of_file() const { return of_file_; }

 private:
  Label of_file_;
  Label of_section_ = Label::none;
  Label of_sentence_ = Label::none;
  bool stale_ = false;
};

}  // namespace reprobox::pasted

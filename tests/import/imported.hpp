// What one pasted text becomes.
#pragma once

#include "runner/intake/import/account.hpp"
#include "runner/intake/import/draft.hpp"
#include "tests/support/support.hpp"

namespace reprobox::pasted {

struct Imported {
  explicit Imported(const std::string& text) : Imported(std::vector<Text>{{"r.md", plain_text(text)}}) {}
  explicit Imported(const std::vector<Text>& texts) : entries(read_texts(texts)), draft(make_draft(entries)) {
    learn_secrets(entries, redactor);
  }

  std::string specs(const std::string& manager) { return join(draft.own.specs[manager], " "); }
  std::string good_specs(const std::string& manager) {
    return draft.baseline ? join(draft.baseline->specs[manager], " ") : "none";
  }
  Json settings(const std::string& kind) { return draft.own.settings[kind]; }
  std::string notes() const { return join(draft.notes, "\n"); }
  std::string read() { return join(what_was_read(entries, redactor), "\n"); }
  std::string left_out() { return join(what_was_left_out(entries, redactor), "\n"); }

  std::vector<Entry> entries;
  Draft draft;
  Redactor redactor;
};

}  // namespace reprobox::pasted

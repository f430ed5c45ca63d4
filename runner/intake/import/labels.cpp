#include "runner/intake/import/labels.hpp"

#include <re2/re2.h>

#include "runner/intake/import/forms.hpp"

namespace reprobox::pasted {
namespace {

// Words of time, for a line with no plainer ones. A bug report is about what came later.
Label label_by_time(const std::string& words) {
  static const RE2 earlier(R"((?i)^\W*(before|old|previous(ly)?)(\.\w+)?\W*$|\bbefore (the |I |we )?(upgrad|updat)|)"
                           R"(\b(previous|old|earlier) (versions?|env\w*|packages|setup|lock\w*)\b)");
  static const RE2 later(R"((?i)^\W*after(\.\w+)?\W*$|\b(after|since) (the |I |we )?(upgrad|updat))");
  const bool is_earlier = RE2::PartialMatch(words, earlier), is_later = RE2::PartialMatch(words, later);
  if (is_earlier == is_later) return Label::none;
  return is_earlier ? Label::works : Label::fails;
}

void label_last_list(std::vector<Entry>& entries, Label label) {
  std::size_t list = 0;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    if (entry->list == 0 || entry->form == form::sentence) continue;
    if (list != 0 && entry->list != list) return;
    list = entry->list;
    if (entry->label == Label::none) entry->label = label;
  }
}

}  // namespace

Label label_in(const std::string& text) {
  static const RE2 word(
      R"((?i)\b(?:(not?|nothing|none|never|doesn.?t|didn.?t|isn.?t|can.?t|cannot|without|no longer|non|stopped) )?)"
      R"((?:(work(?:s|ed|ing)?|good|pass(?:es|ed|ing)|fine|succeeds|ok|green|fixe[sd]|solve[sd])|)"
      R"((fail\w*|crash\w*|br(?:oken?|eaks)|bad|segfault\w*|abort\w*|hangs?|reproduces?)|)"
      R"(((?:until|till|before)(?: \w+){0,2} (?:upgrad|updat|downgrad|switch|mov|install|pinn|bump|revert)\w*(?: \w+)? to|)"
      R"((?:until|till) (?:I|we)|but not))\b)");
  static const RE2 small_talk(R"((?i)\bgood (morning|afternoon|evening|day|luck)|^\W*ok[,.!])");
  std::string words = replace_all(replace_all(text, "_", " "), "-", " ");
  RE2::GlobalReplace(&words, small_talk, " ");
  Label label = Label::none;
  std::string negation, works, fails, turn;
  for (re2::StringPiece rest(words); RE2::FindAndConsume(&rest, word, &negation, &works, &fails, &turn);) {
    if (turn.empty()) {
      label = works.empty() == negation.empty() ? Label::fails : Label::works;
    } else if (label != Label::none) {
      label = label == Label::works ? Label::fails : Label::works;  // "good until I upgraded to:"
    }
  }
  return label != Label::none ? label : label_by_time(words);
}

Strings clauses_of(const std::string& text) {
  static const RE2 joint(
      R"((?i)[,;.!?](?:\s|$)|\b(but|while|whereas|until|till|and (?:now|then|fails|crashes|breaks|works))\b)");
  std::string marked = text;
  RE2::GlobalReplace(&marked, joint, "\n\\1");
  return split(marked, "\n");
}

bool Labeller::hear(const Line& words, std::vector<Entry>& entries) {
  const bool is_heading = words.text.starts_with('#');
  if (words.logged || (words.fenced && !is_heading)) return false;
  std::string ahead = words.text;
  if (contains(to_lower(words.text), "above")) {
    ahead.clear();
    for (const std::string& clause : clauses_of(words.text)) {
      if (contains(to_lower(clause), "above")) {
        label_last_list(entries, label_in(clause));
      } else {
        ahead += clause + " ";
      }
    }
  }
  const Label said = label_in(ahead);
  if (is_heading && !words.fenced) of_section_ = said;
  if (said != Label::none || (!words.fenced && (stale_ || is_heading))) of_sentence_ = said;
  stale_ = said == Label::none;
  return said != Label::none;
}

Label Labeller::take() {
  stale_ = true;
  return of_file_ != Label::none ? of_file_ : of_sentence_ != Label::none ? of_sentence_ : of_section_;
}

}  // namespace reprobox::pasted

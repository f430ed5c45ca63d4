#include "runner/intake/import/reading.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "runner/intake/import/forms.hpp"

namespace reprobox::pasted {
namespace {

std::string_view form_of_command(const std::string& command) {
  constexpr std::array<std::pair<const char*, std::string_view>, 9> forms{{
      {R"(env export|\.ya?ml\b)", form::environment_file},
      {R"((conda|mamba) list.* (-e|--export)\b)", form::conda_export},
      {"(conda|mamba) list", form::conda_list},
      {R"(freeze|cat \S*requirements)", form::pip_freeze},
      {R"(pip[\d.]* list)", form::pip_list},
      {"dpkg-query (-W|--show)", form::dpkg_query},
      {R"(^(env|printenv|export -p)\s*($|\|))", form::env},
      {"^umask$", form::umask},
      {"lsb_release", form::lsb_release},
  }};
  for (const auto& [pattern, form] : forms) {
    if (RE2::PartialMatch(command, pattern)) return form;
  }
  return "";
}

// The last such word counts: "it worked last week, and now crashes with:".
Label label_in(const std::string& text) {
  static const RE2 word(
      R"((?i)\b(?:(not?|nothing|none|never|doesn.?t|didn.?t|isn.?t|can.?t|cannot|without|no longer|non|stopped) )?)"
      R"((?:(work(?:s|ed|ing)?|good|pass(?:es|ed|ing)|fine|succeeds|ok)|)"
      R"((fail\w*|crash\w*|br(?:oken?|eaks)|bad|segfault\w*|abort\w*|hangs?|reproduces?))\b)");
  static const RE2 small_talk(R"((?i)\bgood (morning|afternoon|evening|day|luck)|^\W*ok[,.!])");
  std::string words = replace_all(replace_all(text, "_", " "), "-", " ");
  RE2::GlobalReplace(&words, small_talk, " ");
  Label label = Label::none;
  std::string negation, works;
  for (re2::StringPiece rest(words); RE2::FindAndConsume(&rest, word, &negation, &works);) {
    label = works.empty() == negation.empty() ? Label::fails : Label::works;
  }
  return label;
}

bool read_line(Cursor& cursor) {
  // The stricter forms come first.
  constexpr std::array readers{read_environment_file, read_apt_list,   read_dpkg,  read_ulimit,   read_os_release,
                               read_system_details,   read_pip_freeze, read_conda, read_pip_list, read_variable};
  return std::ranges::any_of(readers, [&](auto reader) { return reader(cursor); });
}

// A heading straight after a row of packages starts another list of the same form.
bool heads_a_list(const Entry& entry, const std::vector<Entry>& before) {
  const auto is_row = [](const Entry& line) { return !line.facts.empty() && !line.facts[0].key.empty(); };
  return !is_row(entry) && entry.left_out.empty() && !before.empty() && is_row(before.back()) &&
         entry.form != form::environment_file && entry.form != form::ulimit;
}

// A file's name labels all of it, a heading its section, and a sentence only the list that follows closely.
class Labeller {
 public:
  explicit Labeller(const std::string& file) : of_file_(label_in(file.substr(file.rfind('/') + 1))) {}

  // Returns whether the words hold a label.
  bool hear(const Line& words) {
    const bool is_heading = words.text.starts_with('#');
    if (words.fenced && !is_heading) return false;
    const Label said = label_in(words.text);
    if (is_heading && !words.fenced) of_section_ = said;
    if (said != Label::none || (!words.fenced && (stale_ || is_heading))) of_sentence_ = said;
    stale_ = said == Label::none;
    return said != Label::none;
  }

  Label take() {
    stale_ = true;
    return of_file_ != Label::none ? of_file_ : of_sentence_ != Label::none ? of_sentence_ : of_section_;
  }

 private:
  Label of_file_;
  Label of_section_ = Label::none;
  Label of_sentence_ = Label::none;
  bool stale_ = false;
};

void read_text(const Text& text, std::vector<Entry>& entries, std::size_t& list) {
  const std::vector<Line> lines = clean_lines(text.content);
  Cursor cursor{lines, 0, {}, {}};
  Labeller labeller(text.name);
  std::string last_form;
  const auto end_list = [&] {
    cursor.state = {};
    last_form.clear();
  };
  for (; cursor.at < lines.size(); ++cursor.at) {
    const Line& line = cursor.line();
    if (line.kind == Line::Kind::markup && (line.fenced || !last_form.empty())) end_list();
    if (line.kind == Line::Kind::markup || line.text.empty()) continue;
    cursor.entry = {text.name, cursor.at + 1, line.text, "", 0, Label::none, {}, ""};
    if (line.kind == Line::Kind::prompt) {
      end_list();
      cursor.state.form = form_of_command(line.text);
    } else if (read_line(cursor)) {
      if (std::exchange(last_form, cursor.entry.form) != cursor.entry.form || heads_a_list(cursor.entry, entries))
        ++list;
      cursor.entry.list = list;
      cursor.entry.label = labeller.take();
    } else {
      // A label or a new paragraph ends a list, but a warning or "..." in its midst does not.
      const bool starts_paragraph = !line.fenced && cursor.at > 0 && lines[cursor.at - 1].text.empty();
      if ((labeller.hear(line) || starts_paragraph) && !last_form.empty()) end_list();
    }
    entries.push_back(std::move(cursor.entry));
  }
}

}  // namespace

std::string Cursor::near(int offset) const {
  const int step = offset < 0 ? -1 : 1;
  for (std::size_t i = at + step; i < lines.size(); i += step) {
    if (lines[i].kind == Line::Kind::markup || lines[i].kind == Line::Kind::prompt) break;
    if (lines[i].text.empty()) continue;
    offset -= step;
    if (offset == 0) return lines[i].text;
  }
  return "";
}

bool Cursor::heading(std::string_view form) {
  entry.form = state.form = form;
  return true;
}

bool Cursor::found(std::string_view form, Fact fact) {
  entry.facts.push_back(std::move(fact));
  return heading(form);
}

bool Cursor::leave_out(std::string_view form, std::string why) {
  entry.left_out = std::move(why);
  return heading(form);
}

std::vector<Entry> read_texts(const std::vector<Text>& texts) {
  std::vector<Entry> entries;
  std::size_t list = 0;
  for (const Text& text : texts) read_text(text, entries, list);
  return entries;
}

bool is_usable(const Entry& entry) {
  return entry.left_out.empty() && std::ranges::any_of(entry.facts, [](const Fact& fact) {
           return !fact.key.empty() || fact.kind == "python" || (fact.kind.ends_with("os") && !fact.hinted);
         });
}

Strings known_forms() {
  return {"conda list (also with --export or --explicit)",
          "environment.yml",
          "pip freeze",
          "pip list",
          "dpkg -l",
          "apt list --installed",
          "env",
          "ulimit -a",
          "/etc/os-release",
          "lsb_release -a",
          "python --version"};
}

}  // namespace reprobox::pasted

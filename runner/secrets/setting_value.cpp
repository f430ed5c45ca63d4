// A text seldom says which language it is in, and scripts and output mix several. So this reads only the few
// characters after a name: first the separator, then a value in quotes, which is a literal in every language, or else
// a bare one. A bare value is a literal in a file of settings and never in source code. Anywhere else it is one
// unless it reads as code, as `next(tokens)` and `self.password` do.
#include "runner/secrets/setting_value.hpp"

#include <algorithm>

#include "runner/secrets/replacement.hpp"
#include "runner/secrets/rules.hpp"
#include "runner/secrets/secrets.hpp"

namespace reprobox::secrets {
namespace {

constexpr std::size_t longest_setting = 8192;
constexpr std::size_t longest_lead = 200;

std::string_view without_trailing(std::string_view text, std::string_view letters) {
  return text.substr(0, text.find_last_not_of(letters) + 1);
}

std::string_view up_to(std::string_view text, const Pattern& stop) {
  const std::optional<std::string_view> found = stop.find(text);
  return found ? text.substr(0, found->data() - text.data()) : text;
}

class SettingReader {
 public:
  SettingReader(std::string_view text, std::string_view name, Syntax syntax) : text_(text), syntax_(syntax) {
    const auto begin = static_cast<std::size_t>(name.data() - text.data());
    lead_ = text.substr(begin - std::min(begin, longest_lead), std::min(begin, longest_lead));
    lead_.remove_prefix(lead_.rfind('\n') + 1);
    rest_ = text.substr(begin + name.size(), longest_setting);
    setting_.is_option = name.starts_with('-');
    setting_.name = name.substr(name.starts_with("-D") ? 2 : name.find_first_not_of('-'));
  }

  Setting read(Quotes& quotes) {
    if (!read_separator()) return setting_;
    quotes.move_to(rest_.data() - text_.data());
    enclosing_ = quotes.open();
    setting_.is_variable = is(Separator::equals) && to_upper(setting_.name) == setting_.name;
    setting_.expands = syntax_ != Syntax::settings && !rest_.starts_with('\'');
    if (is(Separator::element)) {
      read_element();
    } else if (is(Separator::fallback)) {
      add(without_trailing(rest_.substr(0, rest_.find_first_of("}\n")), "\"'"));
    } else if (!read_quoted() && !read_list() && !needs_quotes_ && (syntax_ != Syntax::code || !quotes.is_outside())) {
      read_bare();
    }
    return setting_;
  }

 private:
  bool is(Separator separator) const { return setting_.separator == separator; }
  void add(std::string_view value) { setting_.values.push_back(value); }

  bool take(const Pattern& pattern, Separator separator, bool needs_quotes = false) {
    const std::optional<std::size_t> length = pattern.prefix_of(rest_);
    if (!length) return false;
    rest_.remove_prefix(*length);
    setting_.separator = separator;
    needs_quotes_ = needs_quotes;
    return true;
  }

  bool read_separator() {
    static const Pattern tag_start(R"(<(\w+:)?$)");
    static const Pattern tag_end(R"((\s[^<>]*)?>)");
    static const Pattern next_element(R"(</\w+>\s*<(value|string)>)");
    static const Pattern next_key(
        R"((\\?["'][\s,]*|[ \t]*[\r\n,]\s*)\\?["']?(?i:value|default)\\?["']?[ \t]*[=:][ \t]*)");
    static const Pattern fallback(R"(:?[-=]["']?|:)");
    static const Pattern comparison(R"(["']?\]?[ \t]*[=!]==?[ \t]*)");
    static const Pattern equals("=");
    static const Pattern spaced(R"((\\?["']\]?|\[\d*\])?[ \t]*(=>|[:?]?=|<-)[ \t]*|: [\w.\[\]|&' ]+ = )");
    static const Pattern no_colon(R"(::|://)");
    static const Pattern colon_above(R"(":[ \t]*\r?\n\s*)");
    static const Pattern joined_colon(R"(:[^\s"'\\])");
    static const Pattern colon(R"((\\?["'])?[ \t]*:[ \t]*(&\w+ +|!!str +)?)");
    static const Pattern condition(R"(\?\s*["']$)");
    static const Pattern comma(R"(\\?["'],\s*)");
    static const Pattern call_start(R"(\(\s*["']$)");
    static const Pattern space(R"([ \t]+(\\\n[ \t]*|is:? )?)");
    if (lead_.ends_with("${")) return take(fallback, Separator::fallback);
    if (tag_start.occurs_in(lead_)) return take(tag_end, Separator::element);
    if (no_colon.prefix_of(rest_) || condition.occurs_in(lead_)) return false;
    // "passwd:dir" and "Password:" are strings, and set nothing.
    if (joined_colon.prefix_of(rest_)) return take(colon, Separator::weak);
    if (rest_.size() > 1 && rest_[0] == ':' && contains("\"'", rest_.substr(1, 1)) && lead_.ends_with(rest_[1]))
      return false;
    const Separator loose = setting_.is_option ? Separator::argument : Separator::weak;
    return take(next_element, Separator::element) || take(next_key, Separator::colon) ||
           take(comparison, Separator::weak, true) ||
           (!rest_.starts_with("= ") && !rest_.starts_with("=>") && take(equals, Separator::equals)) ||
           take(spaced, Separator::spaced_equals) || take(colon_above, Separator::colon, true) ||
           take(colon, Separator::colon) ||
           ((setting_.is_option || call_start.occurs_in(lead_)) && take(comma, loose, true)) || take(space, loose);
  }

  void read_element() {
    static const Pattern content(R"((?s)^\s*<!\[CDATA\[(.*?)\]\]>)");
    static const Pattern plain(R"(^\s*([^<]*[^<\s])\s*</)");
    if (const auto value = content.find(rest_, 0, 1)) return add(*value);
    if (const auto value = plain.find(rest_, 0, 1)) add(*value);
  }

  bool read_quoted() {
    static const Pattern opening(R"((?i:[bfru@]|br|rb|u8)?("""|'''|\\?["']))");
    static const Pattern computed(R"(\.(join|format)\(| % )");
    const std::optional<std::size_t> length = opening.prefix_of(rest_);
    if (!length) return false;
    const std::string_view prefix = rest_.substr(0, rest_.find_first_of("\\\"'"));
    const std::string_view quote = rest_.substr(prefix.size(), *length - prefix.size());
    // In input("Password: ") the quote ends a string.
    if (quote[0] == enclosing_ && !is_word_character(rest_, *length)) return true;
    const std::string_view inside = rest_.substr(*length);
    const std::size_t end = closing_quote(inside, quote);
    const std::string_view value = inside.substr(0, end);
    rest_ = inside.substr(std::min(end + quote.size(), inside.size()));
    const bool is_template = to_lower(prefix) == "f" && contains(value, "{");
    if (!is_template && !computed.prefix_of(rest_)) add(value);
    return true;
  }

  // A quote that is never closed ends with its line.
  std::size_t closing_quote(std::string_view inside, std::string_view quote) const {
    const bool spans_lines = quote.size() == 3 || setting_.is_variable;
    const std::size_t line_end = std::min(inside.find_first_of("\r\n"), inside.size());
    for (std::size_t at = 0; at < (spans_lines ? inside.size() : line_end); ++at) {
      const std::string_view here = inside.substr(at);
      if (quote == "'" && at > 0 && (here.starts_with("''") || here.starts_with(R"('\'')"))) {
        at += here.starts_with("''") ? 1 : 3;  // an apostrophe, as YAML and shells write it
      } else if (here.starts_with(quote)) {
        return at;
      } else if (here.starts_with('\\')) {
        ++at;
      }
    }
    return line_end;
  }

  bool read_list() {
    static const Pattern start(R"(\[\s*["'])");
    static const Pattern between(R"([\[,]\s*)");
    if (!start.prefix_of(rest_)) return false;
    while (const std::optional<std::size_t> length = between.prefix_of(rest_)) {
      rest_.remove_prefix(*length);
      if (!read_quoted()) break;
    }
    return true;
  }

  // The lines below `name: |`, or the items of a list, as far as they are indented more than the name.
  void read_block(bool is_list) {
    static const Pattern item(R"(^- +["']?([^\s"':]+)["']?$)");
    std::string_view below = rest_.substr(std::min(rest_.find('\n'), rest_.size()));
    while (!below.empty()) {
      const std::string_view line = below.substr(1, below.find('\n', 1) - 1);
      below.remove_prefix(line.size() + 1);
      const std::size_t indent = line.find_first_not_of(" \r");
      if (indent == std::string::npos) continue;
      if (indent + (is_list ? 1 : 0) <= lead_.size()) return;
      const std::string_view content = without_trailing(line.substr(indent), " \r");
      const std::optional<std::string_view> value = is_list ? item.find(content, 0, 1) : content;
      if (!value) return;
      add(*value);
    }
  }

  void read_bare() {
    static const Pattern line_start(R"((\xef\xbb\xbf)?[ \t]*([-#;] *|export +)?["']?)");
    static const Pattern line_end(R"([\r\n\x00]|[ \t][#;])");
    static const Pattern block(R"([|>][-+]?\d?)");
    static const Pattern yaml_only(R"([*!]\w+( .*)?|\{.*\}?|\[\]?|~)");
    const std::string_view line = without_trailing(up_to(rest_, line_end), " \t");
    const bool owns_line = enclosing_ == 0 && !setting_.is_option && !is(Separator::weak) && line_start.matches(lead_);
    if (owns_line && is(Separator::colon)) {
      if (line.empty() || block.matches(line)) return read_block(line.empty());
      if (yaml_only.matches(line) && randomness_of(line) == Randomness::words) return;
    }
    if (owns_line && syntax_ == Syntax::settings) return add(line);
    const bool is_one_word = line.find_first_of(" \t") == std::string::npos;
    if (owns_line && setting_.is_variable && is_one_word) {
      if (!rules().values.calls.matches(line)) add(without_trailing(line, ";"));
    } else if (owns_line && !is_one_word && !is(Separator::equals) && reads_as_phrase(line)) {
      add(line);
    } else {
      read_word(line);
    }
  }

  // "correct horse battery" after `password =`, but not "is too short" after `password:`.
  bool reads_as_phrase(std::string_view line) const {
    if (rules().values.code.matches(line) || line.find_first_of("=(") != std::string::npos) return false;
    return is(Separator::spaced_equals) || std::ranges::any_of(split(line), [](const std::string& word) {
             return randomness_of(word) > Randomness::words;
           });
  }

  void read_word(std::string_view line) {
    static const Pattern word_end(R"([ \t]|\\[nr"']|["']([\s,;:)\]}]|$)|&&|\|\||[;&,][\w.-]+( \w+)?=|&amp;|</)");
    static const Pattern command_end(R"([;|])");
    static const Pattern nothing_follows(R"([ \t]*([,;})\]"'\\].*)?)");
    std::string_view word = up_to(line, word_end);
    if (enclosing_ != 0) word = word.substr(0, word.find(enclosing_));
    if (enclosing_ == 0 && syntax_ == Syntax::shell) word = up_to(word, command_end);
    if (syntax_ == Syntax::json && enclosing_ == 0) word = word.substr(0, word.find_first_of(",}]"));
    word = without_closers(word);
    if (word.empty() || (is(Separator::argument) && contains("-<>&[", word.substr(0, 1)))) return;
    if (setting_.is_option || setting_.is_variable) {
      if (!rules().values.calls.matches(word)) add(word);
      return;
    }
    const bool is_plain = randomness_of(word) == Randomness::words;
    const bool is_prose = is_plain && !is(Separator::equals) && !nothing_follows.matches(line.substr(word.size()));
    const bool is_in_url = lead_.ends_with('?') || lead_.ends_with('&') || lead_.ends_with(';');
    if (is_in_url || (!is_prose && !rules().values.code.matches(word) && !is_program_variable(word))) add(word);
  }

  // Drops the punctuation that belongs to what surrounds the word.
  static std::string_view without_closers(std::string_view word) {
    for (const std::string_view brackets : {"{}", "[]", "()"}) {
      word = without_trailing(word, ",;&|");
      while (word.ends_with(brackets[1]) &&
             std::ranges::count(word, brackets[1]) > std::ranges::count(word, brackets[0])) {
        word.remove_suffix(1);
      }
    }
    return word;
  }

  // Whether the text nearby assigns to `word`, or takes it as a parameter.
  bool is_program_variable(std::string_view word) const {
    static const Pattern identifier(R"([A-Za-z_]\w*)");
    static const Pattern defines(R"( ?=[^=]|[,)]| in |:[ \n])");
    if (is(Separator::colon) || !identifier.matches(word)) return false;
    if (randomness_of(word) == Randomness::words && (lead_.ends_with('(') || lead_.ends_with(", "))) return true;
    if (syntax_ == Syntax::output) return false;
    const auto position = static_cast<std::size_t>(word.data() - text_.data());
    const std::size_t reach = std::min(position, longest_setting);
    const std::string_view before = text_.substr(position - reach, reach);
    for (std::size_t at = before.find(word); at != std::string::npos; at = before.find(word, at + 1)) {
      const bool is_value = without_trailing(before.substr(0, at), " ").ends_with('=');
      if (!is_value && !is_word_character(before, at - 1) && defines.prefix_of(before.substr(at + word.size())))
        return true;
    }
    return false;
  }

  std::string_view text_;
  Syntax syntax_;
  std::string_view lead_;  // the line before the name
  std::string_view rest_;  // what has not been read yet
  char enclosing_ = 0;     // the quote of a string that the whole setting stands in
  bool needs_quotes_ = false;
  Setting setting_;
};

}  // namespace

Setting read_setting(std::string_view text, std::string_view name, Syntax syntax, Quotes& quotes) {
  return SettingReader(text, name, syntax).read(quotes);
}

}  // namespace reprobox::secrets

#include "runner/secrets/redactor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "runner/secrets/finders.hpp"
#include "runner/secrets/rules.hpp"

namespace reprobox {
namespace {

// A data set may hold millions of tokens. Past this many spellings, a further one is hidden only where it is set.
constexpr std::size_t most_spellings = 100'000;
constexpr std::size_t most_labels_listed = 40;

// Such a value means something else wherever else it appears.
bool is_everyday_value(std::string_view value) {
  static const secrets::Pattern brief(R"((?s)\s*(.{0,3}|[0-9.]{1,5})\s*)");
  const auto& values = secrets::rules().values;
  return brief.matches(value) || values.switches.matches(value) || values.common_words.matches(value);
}

// In postgres://shop:shop@db the password is also a word that the script needs.
bool repeats_user_name(std::string_view text, const Replacement& password) {
  return text.substr(0, password.begin).ends_with(fmt::format("/{}:", password.in(text)));
}

// The words with a space between them, each as long as it was. The value of a secret option becomes one word, and any
// other word with spaces or quotes is blanked.
std::string line_of(const Strings& words) {
  const auto is_secret_option = [](std::string_view word) {
    return word.starts_with('-') && secrets::suspicion_of(word.substr(0, word.find('='))) != secrets::Suspicion::none;
  };
  const auto is_special = [](char letter) { return contains(" \t\n\"'", {&letter, 1}); };
  Strings plain = words;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const bool follows_option = index > 0 && is_secret_option(words[index - 1]) && !contains(words[index - 1], "=");
    if (follows_option || is_secret_option(words[index])) {
      std::ranges::replace_if(plain[index], is_special, '+');
    } else if (std::ranges::any_of(words[index], is_special)) {
      plain[index].assign(words[index].size(), '+');
    }
  }
  return join(plain, " ");
}

void append_to(std::vector<Replacement>& all, std::vector<Replacement> more) {
  std::ranges::move(more, std::back_inserter(all));
}

// Secrets that overlap become one. Otherwise the later takes what the earlier left of it.
std::vector<Replacement> without_overlaps(std::vector<Replacement> found) {
  std::ranges::stable_sort(found, [](const Replacement& a, const Replacement& b) {
    return std::tie(a.begin, b.end) < std::tie(b.begin, a.end);
  });
  std::vector<Replacement> apart;
  for (Replacement& one : found) {
    const std::size_t done = apart.empty() ? 0 : apart.back().end;
    if (one.end <= done) continue;
    if (one.begin < done && one.text.empty() && apart.back().text.empty()) {
      apart.back().end = one.end;
    } else {
      one.begin = std::max(one.begin, done);
      apart.push_back(std::move(one));
    }
  }
  return apart;
}

}  // namespace

Redactor::Redactor(const Strings& kept) {
  for (const std::string& name : kept) kept_names_[to_upper(name.starts_with("./") ? name.substr(2) : name)] = {name};
}

bool Redactor::keeps(std::string_view name) const {
  const auto kept = kept_names_.find(to_upper(name));
  if (kept == kept_names_.end()) return false;
  kept->second.was_met = true;
  return true;
}

bool Redactor::keeps_file(std::string_view path) const {
  return std::ranges::any_of(kept_names_, [&, upper = "/" + to_upper(path)](const auto& kept) {
    return upper.ends_with("/" + kept.first) && keeps(kept.first);
  });
}

Strings Redactor::kept_in_vain() const {
  Strings names;
  for (const auto& [name, kept] : kept_names_) {
    if (!kept.was_met) names.push_back(kept.as_given);
  }
  return names;
}

bool Redactor::hides(const std::string& variable, const std::string& value) const {
  return is_secret_variable(variable, value) && !keeps(variable);
}

bool Redactor::is_kept_value(std::string_view value) const {
  return std::ranges::any_of(kept_values_, [&](const std::string& kept) {
    return kept == value || (!is_everyday_value(value) && contains(kept, value));
  });
}

void Redactor::learn_secret(const std::string& value, const Label& label) {
  static const secrets::Pattern short_word("[A-Za-z][a-z]{0,6}|[A-Z]{1,7}");
  if (!is_everyday_value(value)) (short_word.matches(value) ? in_output_ : everywhere_).add(value, label);
}

void Redactor::learn_variable(const std::string& name, const std::string& value) {
  if (keeps(name)) return kept_values_.push_back(value);
  if (hides(name, value) && !value.starts_with(redacted)) {
    learn_secret(value, {name, true});
    secret_pairs_.emplace(name, value);
  }
  learn_text(value);
}

void Redactor::learn_withheld_variable(const std::string& name, const std::string& value) {
  static const secrets::Pattern paths(R"(:?(/[^:/]+){2,}/?(:[^:]*)*|/[a-z]*)");
  learn_variable(name, value);
  if (keeps(name) || is_harmless_variable(name, value) || value.starts_with(redacted)) return;
  withheld_pairs_.emplace(name, value);
  if (is_everyday_value(value) || paths.matches(value)) return;
  const bool looks_random = secrets::randomness_of(value) >= secrets::Randomness::mixed_case;
  (looks_random ? everywhere_ : in_output_).add(value, {name, true});
}

void Redactor::learn_withheld_text(std::string_view text) {
  constexpr std::size_t shortest_line = 8;
  const Label label{"the content of a private file"};
  for (const std::string& line : split(text, "\r\n")) {
    if (in_output_.size() >= most_spellings) return;
    if (line.size() >= shortest_line && !line.starts_with("-----")) in_output_.add(line, label);
    for (const std::string& word : split(line, " \t=:,;\"'<>")) {
      if (secrets::randomness_of(word) > secrets::Randomness::words) in_output_.add(word, label);
    }
  }
}

void Redactor::learn_text(std::string_view text, Syntax syntax) {
  for (const Replacement& one : find_unknown(text, syntax)) {
    if (everywhere_.size() + in_output_.size() >= most_spellings) return;
    if (!repeats_user_name(text, one)) learn_secret(std::string(one.in(text)), one.label);
  }
}

void Redactor::learn_command(const Strings& words) {
  learn_text(shell_command(words), Syntax::shell);
  for (const std::string& word : words) learn_text(word);
}

std::vector<Replacement> Redactor::find_unknown(std::string_view text, Syntax syntax) const {
  std::vector<Replacement> found = secrets::find_shapes(text);
  if (syntax != Syntax::binary) append_to(found, secrets::find_settings(text, syntax));
  std::erase_if(found, [&](const Replacement& one) {
    return (one.label.is_name && keeps(one.label.text)) || is_kept_value(one.in(text));
  });
  return found;
}

std::vector<Replacement> Redactor::replacements(std::string_view text, Syntax syntax) const {
  std::vector<Replacement> found = everywhere_.find(text);
  for (const auto& [name, value] : secret_pairs_) append_to(found, secrets::find_after_name(text, name, value));
  if (syntax == Syntax::output) {
    append_to(found, in_output_.find(text));
    for (const auto& [name, value] : withheld_pairs_) append_to(found, secrets::find_after_name(text, name, value));
  }
  append_to(found, find_unknown(text, syntax));
  append_to(found, machine_.find(text));
  found = without_overlaps(std::move(found));
  // A few bytes turn up in machine code by chance.
  if (syntax == Syntax::binary) std::erase_if(found, [](const Replacement& one) { return one.end - one.begin < 6; });
  secrets::Quotes quotes(text, syntax);
  for (Replacement& one : found) {
    if (syntax == Syntax::shell || syntax == Syntax::json) quotes.move_to(one.begin);
    if (one.text.empty()) one.text = secrets::marker_for(syntax, quotes.is_outside());
    if (syntax == Syntax::binary) one.text.resize(one.end - one.begin, one.padding);
  }
  return found;
}

std::string Redactor::text(std::string_view text, Syntax syntax) {
  const std::vector<Replacement> found = replacements(text, syntax);
  for (const Replacement& one : found) note(one.label);
  return with_replacements(text, found);
}

std::string Redactor::variable(const std::string& name, const std::string& value) {
  if (keeps(name)) return value;
  if (!hides(name, value)) return text(value);
  note({name, true});
  return std::string(redacted);
}

// A word may be a secret because of the words before it, as in `--password test`, so the words are first read as one
// line. Each is then read by itself, since it may be a script.
Strings Redactor::command(const Strings& words) {
  const std::vector<Replacement> found = replacements(line_of(words), Syntax::unknown);
  Strings result;
  std::size_t start = 0;
  for (std::size_t index = 0; index < words.size(); start += words[index++].size() + 1) {
    std::string word = words[index];
    const bool is_script = index > 1 && words[index - 2].ends_with("sh") && words[index - 1].ends_with('c');
    for (std::size_t left = found.size(); left-- > 0;) {
      const Replacement& one = found[left];
      if (one.end <= start || one.begin >= start + words[index].size() || is_script) continue;
      const std::size_t begin = std::max(one.begin, start);
      word.replace(begin - start, one.end - begin, one.text);
      note(one.label);
    }
    result.push_back(text(word, is_script ? Syntax::shell : Syntax::unknown));
  }
  return result;
}

// NOLINTNEXTLINE(misc-no-recursion): parse_json limits the depth
Json Redactor::json(const Json& value) {
  if (value.is_string()) return text(value.get_ref<const std::string&>());
  if (!value.is_structured()) return value;
  Json result(value.type());
  for (const auto& [key, item] : value.items()) {
    if (value.is_array()) {
      result.push_back(json(item));
    } else if (key == "env" && item.is_object()) {
      Json& variables = result[key] = item;
      for (const auto& [name, setting] : item.items()) {
        if (setting.is_string()) variables[name] = variable(name, setting.get<std::string>());
      }
    } else if (key == "command" && item.is_array()) {
      result[key] = command(item.get<Strings>());
    } else if ((key == "script" || key == "setup") && item.is_string()) {
      result[key] = text(item.get<std::string>(), syntax_of_script(item.get<std::string>()));
    } else {
      result[contains(key, "/") ? text(key) : key] = json(item);
    }
  }
  return result;
}

Strings Redactor::hidden() const {
  Strings labels;
  for (const Label& label : hidden_) {
    // What was taken for a setting's name may itself be a secret from elsewhere.
    const bool is_secret =
        label.is_name && std::ranges::any_of(everywhere_.find(label.text),
                                             [&](const Replacement& one) { return one.label.text != label.text; });
    if (!is_secret) labels.push_back(label.text);
  }
  return labels;
}

std::string Redactor::notice() const {
  if (hidden_.empty()) return {};
  const bool has_names = std::ranges::any_of(hidden_, &Label::is_name);
  return printable_line(fmt::format("Hid {}.{}", listed_briefly(hidden(), most_labels_listed),
                                    has_names ? " --keep-secret NAME keeps one that is not a secret." : ""));
}

}  // namespace reprobox

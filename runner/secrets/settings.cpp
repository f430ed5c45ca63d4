#include <algorithm>

#include "runner/secrets/finders.hpp"
#include "runner/secrets/rules.hpp"
#include "runner/secrets/secrets.hpp"
#include "runner/secrets/setting_value.hpp"

namespace reprobox::secrets {
namespace {

constexpr std::size_t longest_setting_name = 100;

// Of ${OTHER:-abc}, only abc is a value.
std::string_view literal_part(std::string_view value) {
  static const Pattern fallback(R"(^\$\{[\w.]+:?[-=:]([^}]+)\}$)");
  return fallback.find(value, 0, 1).value_or(value);
}

bool stands_for_another_value(const Setting& setting, std::string_view value, Syntax syntax) {
  static const Pattern shell_variable(R"(\$[a-z_]\w*)");
  static const Pattern variable_name("[A-Z_]+_(KEY|TOKEN|PASSWORD)");
  if (rules().values.placeholders.matches(value) || (setting.expands && shell_variable.matches(value))) return true;
  // PASSWORD = "password" in a program is a constant, and --password PASSWORD is a line of help.
  const bool repeats_name = normal_name(value) == normal_name(setting.name);
  if (syntax == Syntax::code) return repeats_name || variable_name.matches(value);
  return repeats_name && setting.separator == Separator::argument;
}

bool holds_data(Syntax syntax) { return syntax == Syntax::code || syntax == Syntax::json; }

// The less a name and its separator say, the more the value itself must look like a secret.
Randomness least_randomness(const Setting& setting, Suspicion suspicion, Syntax syntax) {
  const bool is_weak = setting.separator == Separator::weak;

  if (suspicion == Suspicion::certain) return is_weak ? Randomness::letters_and_digits : Randomness::words;
  if (suspicion == Suspicion::likely) return is_weak ? Randomness::mixed_case : Randomness::letters_and_digits;
  return is_weak || (holds_data(syntax) && !setting.is_option) ? Randomness::random : Randomness::mixed_case;
}

bool is_secret_value(const Setting& setting, Suspicion suspicion, std::string_view value, Syntax syntax) {
  const auto& values = rules().values;
  const bool has_substance =
      std::ranges::any_of(value, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter > 127; });
  if (!has_substance || values.switches.matches(value) || values.paths_and_versions.matches(value)) return false;
  if (stands_for_another_value(setting, value, syntax)) return false;
  if (setting.name == "PWD") return !value.starts_with('/');  // ODBC's password, or the shell's folder
  if (setting.is_variable && syntax != Syntax::code) return is_secret_variable(setting.name, value);
  const Randomness least = least_randomness(setting, suspicion, syntax);
  if (least == Randomness::words) return value.size() > 2;
  if (suspicion != Suspicion::certain && holds_data(syntax) && values.numbered_words.matches(value)) return false;
  return randomness_of(value) >= least && !values.data.matches(value);
}

}  // namespace

std::vector<Replacement> find_settings(std::string_view text, Syntax syntax) {
  std::vector<Replacement> found;
  // A script's here-documents hold other languages, so its quotes are followed line by line.
  Quotes quotes(text, syntax == Syntax::shell ? Syntax::unknown : syntax);
  for (std::size_t next = 0; auto name = rules().names.candidates.find(text, next);) {
    const auto begin = static_cast<std::size_t>(name->data() - text.data());
    next = begin + name->size();
    if (name->size() > longest_setting_name) continue;
    if (begin > 0 && text[begin - 1] == '\\' && name->starts_with('n')) name->remove_prefix(1);
    const Suspicion suspicion = suspicion_of(name->substr(name->starts_with("-D") ? 2 : 0));
    if (suspicion == Suspicion::none) continue;
    const Setting setting = read_setting(text, *name, syntax, quotes);
    for (const std::string_view written : setting.values) {
      const std::string_view value = literal_part(written);
      if (!is_secret_value(setting, suspicion, value, syntax)) continue;
      const auto start = static_cast<std::size_t>(value.data() - text.data());
      next = start + value.size();
      found.push_back({start, next, {std::string(setting.name), true}});
    }
  }
  return found;
}

}  // namespace reprobox::secrets

#include "runner/secrets/secrets.hpp"

#include <algorithm>

#include "runner/secrets/rules.hpp"
#include "runner/secrets/syntax.hpp"

namespace reprobox {
namespace secrets {
namespace {

bool is_lower_letter(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_upper_letter(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_digit_letter(char letter) { return letter >= '0' && letter <= '9'; }

}  // namespace

std::string normal_name(std::string_view name) {
  std::string spaced;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool starts_word =
        at > 0 && is_upper_letter(name[at]) &&
        (!is_upper_letter(name[at - 1]) || (at + 1 < name.size() && is_lower_letter(name[at + 1])));
    if (starts_word) spaced += '_';
    spaced += name[at];
  }
  return to_lower(join(split(spaced, "_.- "), "_"));
}

Suspicion suspicion_of(std::string_view name) {
  const auto& names = rules().names;
  const std::string normal = normal_name(name);
  if (names.never.occurs_in(normal)) return Suspicion::none;
  // Capitals do not always start words, as in PaSsWoRd.
  const auto fits = [&, plain = normal_name(to_lower(name))](const Pattern& pattern) {
    return pattern.occurs_in(normal) || pattern.occurs_in(plain);
  };
  if (fits(names.certain)) return Suspicion::certain;
  if (fits(names.likely)) return Suspicion::likely;
  return fits(names.possible) ? Suspicion::possible : Suspicion::none;
}

Randomness randomness_of(std::string_view value) {
  static const Pattern long_run("[A-Za-z0-9+]{12,}");
  static const Pattern hexadecimal_id("(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
  static const Pattern joined_words("[a-z]{0,14}([A-Z][a-z]{1,14})+");
  constexpr std::size_t shortest = 6;
  constexpr std::size_t longest_word = 23;
  if (value.size() < shortest || value.find_first_of(" \t\n") != std::string::npos) return Randomness::words;
  for (auto run = long_run.find(value); run; run = long_run.find(value, run->data() - value.data() + run->size())) {
    if (joined_words.matches(*run)) continue;
    if (run->size() > longest_word || std::ranges::count_if(*run, is_digit_letter) > 2) return Randomness::random;
  }
  if (hexadecimal_id.occurs_in(value)) return Randomness::random;
  const bool has_lower = std::ranges::any_of(value, is_lower_letter);
  const bool has_upper = std::ranges::any_of(value, is_upper_letter);
  if (std::ranges::none_of(value, is_digit_letter) || (!has_lower && !has_upper)) return Randomness::words;
  return has_lower && has_upper ? Randomness::mixed_case : Randomness::letters_and_digits;
}

}  // namespace secrets

bool is_secret_variable(std::string_view name, std::string_view value) {
  using secrets::Suspicion;
  const secrets::Rules& rules = secrets::rules();
  if (rules.values.switches.matches(value) || rules.harmless.names.matches(name)) return false;
  const Suspicion suspicion = secrets::suspicion_of(name);
  if (suspicion == Suspicion::possible) return secrets::randomness_of(value) >= secrets::Randomness::mixed_case;
  return suspicion == Suspicion::certain || (suspicion == Suspicion::likely && !rules.values.quantities.matches(value));
}

bool is_harmless_variable(std::string_view name, std::string_view value) {
  const secrets::Rules& rules = secrets::rules();
  // A PIN is a small number too.
  const bool may_be_code =
      secrets::suspicion_of(name) != secrets::Suspicion::none && !rules.values.switches.matches(value);
  return (rules.harmless.names.matches(name) || (rules.harmless.values.matches(value) && !may_be_code)) &&
         !is_secret_variable(name, value);
}

bool names_private_file(std::string_view variable) {
  return secrets::rules().names.of_private_files.occurs_in(secrets::normal_name(variable)) ||
         (secrets::suspicion_of(variable) >= secrets::Suspicion::likely &&
          !secrets::rules().harmless.names.matches(variable));
}

bool has_private_name(std::string_view path) {
  const auto& files = secrets::rules().private_files;
  const std::string lower = "/" + to_lower(path);
  if (files.never.occurs_in(lower)) return false;
  return files.by_name.occurs_in(lower) ||
         (files.unless_code.occurs_in(lower) && syntax_of_file(path, "") != Syntax::code);
}

bool has_private_content(std::string_view path, std::string_view start) {
  const auto& files = secrets::rules().private_files;
  if (files.binary.occurs_in(start)) return true;
  // A program that merely holds a key stays, and loses the key.
  const Syntax syntax = syntax_of_file(path, start);
  if (syntax == Syntax::code || syntax == Syntax::shell || syntax == Syntax::binary) return false;
  return files.by_content.occurs_in(start);
}

}  // namespace reprobox

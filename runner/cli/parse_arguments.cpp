#include "runner/cli/parse_arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "sandbox/base/error.hpp"

namespace reprobox::cli {
namespace {

[[noreturn]] void refuse_usage(const Command& command, const std::string& message, const std::string& hint = "") {
  throw Error(Fault::input, message, fmt::format("{}See `reprobox {} --help`.", hint, command.name));
}

void refuse_unknown_options(const Command& command, const Strings& operands) {
  Strings known;
  for (const Option& option : command.options) known.push_back("--" + option.name);
  for (const std::string& word : operands) {
    if (word.size() < 2 || !word.starts_with('-')) continue;
    const std::optional<std::string> nearest = nearest_word(word.substr(0, word.find('=')), known);
    refuse_usage(command, fmt::format("`{}` has no option {}", command.name, word),
                 nearest ? fmt::format("Did you mean {}? ", *nearest) : "");
  }
}

void check_operands(const Command& command, const Arguments& arguments) {
  const std::size_t count = arguments.operands.size();
  if (count >= command.fewest_operands && count <= command.most_operands) return;
  Strings usages;
  for (const std::string& usage : command.usages)
    usages.push_back(trim(fmt::format("reprobox {} {}", command.name, usage)));
  refuse_usage(command, count < command.fewest_operands ? "an argument is missing" : "there are too many arguments",
               fmt::format("Usage: {}\n", listed(usages, "or")));
}

// CLI11 reads `--script=` as `--script`, and would take the next word for its value.
Strings with_empty_values(const Command& command, const Strings& words) {
  Strings result;
  for (const std::string& word : words) {
    const bool is_empty_value = std::ranges::any_of(command.options, [&](const Option& option) {
      return !option.value.empty() && word == fmt::format("--{}=", option.name);
    });
    result.push_back(is_empty_value ? word.substr(0, word.size() - 1) : word);
    if (is_empty_value) result.emplace_back();
  }
  return result;
}

// CLI11's own words are "--env: 1 required  missing" and "json was given a disallowed flag override".
std::string mismatch_words(const Command& command, const std::string& complaint) {
  for (const Option& option : command.options) {
    if (complaint.starts_with("--" + option.name + ":"))
      return fmt::format("--{0} needs a value: --{0} {1}", option.name, option.value);
    if (complaint.starts_with(option.name + " was given")) return fmt::format("--{} takes no value", option.name);
  }
  return complaint;
}

}  // namespace

std::optional<Arguments> parse_arguments(const Command& command, Strings words) {
  const auto dashes = std::ranges::find(words, "--");
  const Strings after_dashes(dashes == words.end() ? dashes : dashes + 1, words.end());
  words = with_empty_values(command, {words.begin(), dashes});

  CLI::App parser;
  parser.allow_extras();
  for (const Option& option : command.options) {
    const std::string names =
        option.letter != 0 ? fmt::format("-{},--{}", option.letter, option.name) : "--" + option.name;
    CLI::Option* added =
        option.value.empty() ? parser.add_flag(names)->disable_flag_override() : parser.add_option(names);
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  try {
    parser.parse(Strings(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    refuse_usage(command, mismatch_words(command, error.what()));
  }

  Arguments arguments{parser.remaining()};
  refuse_unknown_options(command, arguments.operands);
  std::ranges::copy(after_dashes, std::back_inserter(command.takes_command ? arguments.command : arguments.operands));
  check_operands(command, arguments);
  for (const Option& option : command.options) {
    const CLI::Option* parsed = parser.get_option("--" + option.name);
    if (parsed->count() > 0) arguments.options[option.name] = parsed->results();
  }
  return arguments;
}

}  // namespace reprobox::cli

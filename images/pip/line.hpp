// One line of a requirements file, taken apart. Nothing of it is ever handed to pip as an argument.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sandbox/base/text.hpp"

namespace reprobox::images::pip {

struct Requirement {
  std::string name;        // as typed; empty for a bare path or URL
  std::string extras;      // "[socks]"
  std::string specifiers;  // ">=2,<3"
  std::string location;    // a path, a URL or store:SHA256/NAME
  std::string marker;
  Strings hashes;            // SHA-256
  std::string subdirectory;  // where the project lies within `location`
};

struct Option {
  std::string name;  // the long form
  std::string value;
};

// Holds a constraint, which in a requirements file only `-c FILE` can give.
constexpr std::string_view constraint_option = "--constraint-spec";
// The same for one that holds build tools alone, as from `--build-constraint FILE`.
constexpr std::string_view build_constraint_option = "--build-constraint-spec";
bool holds_a_constraint(std::string_view option);

bool is_option_line(std::string_view line);

// What cannot be read or honoured is an input fault that quotes the line.
Requirement parse_requirement(const std::string& line);
std::vector<Option> parse_options(const std::string& line);

std::string text_of(const Requirement& requirement);
std::string text_of(const Option& option);

// "Typing_Extensions" becomes typing-extensions.
std::string normal_name(std::string_view name);
std::string percent_decoded(std::string_view text);
bool is_web_address(std::string_view location);
bool is_package_file(std::string_view name);

}  // namespace reprobox::images::pip

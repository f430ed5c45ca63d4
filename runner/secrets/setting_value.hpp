// Where the value of a setting starts and ends, in any common syntax. Nothing here knows which names are secret.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "runner/secrets/syntax.hpp"

namespace reprobox::secrets {

// What stands between a name and its value.
enum class Separator {
  equals,         // NAME=VALUE, --name=VALUE
  spaced_equals,  // name = VALUE, name => VALUE, name: type = VALUE
  colon,          // name: VALUE, and name="NAME" value="VALUE"
  element,        // <name>VALUE</name>
  fallback,       // ${NAME:-VALUE}
  argument,       // --name VALUE, ["--name", "VALUE"]
  weak,           // name VALUE, ("NAME", "VALUE"), name == "VALUE": these often set nothing
};

struct Setting {
  std::string_view name;  // a part of the text, as each value is
  Separator separator = Separator::weak;
  bool is_option = false;
  bool is_variable = false;              // NAME=VALUE in capitals
  bool expands = false;                  // a shell would replace $name in the value
  std::vector<std::string_view> values;  // more than one for a list; none where code computes the value
};

// `name` is a part of `text`. `quotes` has not been moved past it.
Setting read_setting(std::string_view text, std::string_view name, Syntax syntax, Quotes& quotes);

}  // namespace reprobox::secrets

#include "runner/model/settings.hpp"

#include "sandbox/base/error.hpp"

namespace reprobox {

void refuse_value(std::string_view name, std::string_view text, std::string_view what, std::string remedy) {
  throw Error(Fault::input, fmt::format("`{}` is not {} for `{}`", printable_line(text, 60), what, name),
              std::move(remedy));
}

bool read_flag(std::string_view name, std::string_view text) {
  const std::string word = to_lower(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  throw Error(Fault::input, fmt::format("`{}` is neither true nor false", printable_line(text, 60)),
              fmt::format("Write it like this: {}: true", name));
}

}  // namespace reprobox

// JSON values as YAML for people to read and edit.
#pragma once

#include <map>
#include <string>

#include "sandbox/base/json.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::yaml {

// Remarks by JSON pointer: "" heads the file, and "/packages/apt/3" follows that value on its line.
using Comments = std::map<std::string, std::string>;

// Keys listed in `key_order` come first, in that order.
std::string emit(const Json& value, const Strings& key_order, const Comments& comments = {});

}  // namespace reprobox::yaml

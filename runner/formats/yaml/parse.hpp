// YAML text to a tree, with anchors and merge keys expanded.
#pragma once

#include "runner/formats/yaml/node.hpp"

namespace reprobox::yaml {

// `text` is plain_text(). Bad syntax, duplicate keys and documents past the limits are input faults.
Node parse(std::string text, std::string name);

}  // namespace reprobox::yaml

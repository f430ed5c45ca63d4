// Finds secrets in a text that nothing else is known about.
#pragma once

#include <string_view>
#include <vector>

#include "runner/secrets/replacement.hpp"
#include "runner/secrets/syntax.hpp"

namespace reprobox::secrets {

// The literal values of settings whose names are those of secrets, each labelled with its name.
std::vector<Replacement> find_settings(std::string_view text, Syntax syntax);

// Tokens, private keys, and passwords in URLs, headers and well-known commands.
std::vector<Replacement> find_shapes(std::string_view text);

}  // namespace reprobox::secrets

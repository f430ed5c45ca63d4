// What a secret looks like in a name, a URL or a text.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runner/secrets/replacement.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox {

constexpr std::string_view redacted = "<redacted>";

// *TOKEN*, *SECRET*, *PASSWORD*, *_KEY, *CREDENTIAL* and a few like them, in any letter case.
bool is_secret_name(std::string_view name);

// False for a value such as 1 or false, which means something else wherever else it appears.
bool is_distinctive(std::string_view value);

// The value as it is, escaped or encoded, and each of its long lines.
Strings spellings_of(const std::string& value);

// Where `secret` stands in `text`. A short one counts only as a whole word; of a long one, so does a cut-off end.
std::vector<Replacement> find_secret(std::string_view text, std::string_view secret);

// Where `value` follows its variable's name, as in the output of `env` or in JSON.
std::vector<Replacement> find_after_name(std::string_view text, std::string_view name, std::string_view value);

// Passwords, tokens in place of a user, conda's /t/TOKEN/ and query parameters named like secrets.
std::vector<Replacement> find_url_secrets(std::string_view text);

// Names and literal values from a shell script, a .env file or the output of `env`.
std::vector<std::pair<std::string, std::string>> find_assignments(std::string_view text);

}  // namespace reprobox

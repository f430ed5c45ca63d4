// What counts as a secret, going by a name, a value or a path. The rules themselves are in rules.yaml.
#pragma once

#include <string>
#include <string_view>

namespace reprobox {

constexpr std::string_view redacted = "<redacted>";

// True for API_TOKEN=abc and DB_PASSWORD=1234, and false for MAX_TOKENS=4096 and USE_PASSWORD=yes.
bool is_secret_variable(std::string_view name, std::string_view value);

// Known to hold nothing private, as LANG and OMP_NUM_THREADS=4 are. Most variables are neither this nor secret.
bool is_harmless_variable(std::string_view name, std::string_view value);

// Whether the file that such a variable names is private, as with KUBECONFIG and DB_PASSWORD_FILE.
bool names_private_file(std::string_view variable);

// ~/.ssh and its like: keys, logins, browser profiles and shell histories.
bool has_private_name(std::string_view path);

// A private key or a key store, whatever the file is called. `start` is its first 64 KiB or more.
bool has_private_content(std::string_view path, std::string_view start);

namespace secrets {

// How surely a name's value is a secret.
enum class Suspicion { none, possible, likely, certain };
Suspicion suspicion_of(std::string_view name);

// "db_api_key" for db.apiKey and DB-API-KEY.
std::string normal_name(std::string_view name);

// How much a value looks made by a machine: "test", "hunter2", "xK3fq9", "9f8e7d6c5b4a".
enum class Randomness { words, letters_and_digits, mixed_case, random };
Randomness randomness_of(std::string_view value);

}  // namespace secrets
}  // namespace reprobox

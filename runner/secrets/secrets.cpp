#include "runner/secrets/secrets.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "sandbox/base/json.hpp"

namespace reprobox {
namespace {

constexpr std::size_t longest_word_like = 7;
constexpr std::size_t shortest_fragment = 12;

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool plain = is_word_character(text, at) || contains("-.~", text.substr(at, 1));
    encoded += plain ? std::string(1, text[at]) : fmt::format("%{:02X}", static_cast<unsigned char>(text[at]));
  }
  return encoded;
}

// What of a Base64 text, such as an Authorization header, depends on `value` alone if `offset` bytes precede it.
std::string base64_part(const std::string& value, std::size_t offset) {
  std::vector<unsigned char> bytes(offset);
  bytes.insert(bytes.end(), value.begin(), value.end());
  std::vector<unsigned char> encoded(bytes.size() / 3 * 4 + 5);
  EVP_EncodeBlock(encoded.data(), bytes.data(), static_cast<int>(bytes.size()));
  return {&encoded[(offset * 4 + 2) / 3], &encoded[bytes.size() * 4 / 3]};
}

// "cats" is also part of "bobcats", but "hunter2" in "-phunter2" is no chance.
bool is_word_like(std::string_view secret) {
  const bool has_letters_and_digits = secret.find_first_of("0123456789") != std::string::npos &&
                                      secret.find_first_not_of("0123456789.") != std::string::npos;
  return secret.size() <= (has_letters_and_digits ? longest_word_like - 2 : longest_word_like);
}

// Calls `visit` with the groups of each match. The search goes on from the end of the last group.
template <std::size_t Groups, typename Visit>
void each_match(const RE2& pattern, std::string_view text, const Visit& visit) {
  std::array<re2::StringPiece, Groups + 1> groups;
  for (std::size_t at = 0;
       pattern.Match({text.data(), text.size()}, at, text.size(), RE2::UNANCHORED, groups.data(), groups.size());) {
    std::array<std::string_view, Groups> found;
    for (std::size_t i = 0; i < Groups; ++i) found[i] = {groups[i + 1].data(), groups[i + 1].size()};
    visit(found);
    at = static_cast<std::size_t>(found.back().data() - text.data()) + found.back().size();
  }
}

// $TOKEN, {password} and %s stand for a secret without being one.
bool is_placeholder(std::string_view value) {
  static const RE2 pattern(R"(\$\{?[A-Z_][A-Z0-9_]*\}?|\$?\{.*\}|\$\(.*|%s|\*+|<redacted>)", RE2::Latin1);
  return RE2::FullMatch({value.data(), value.size()}, pattern);
}

Replacement secret_at(std::size_t begin, std::size_t end) { return {begin, end, std::string(redacted)}; }

// Output is cut at a byte count and a summary at a width, either of which may fall inside a token.
void find_fragments(std::string_view text, std::string_view secret, std::vector<Replacement>& found) {
  const std::string_view head = secret.substr(0, shortest_fragment);
  for (std::size_t at = text.find(head); at != std::string::npos; at = text.find(head, at + 1)) {
    const std::string_view rest = text.substr(at);
    found.push_back(secret_at(at, at + (std::ranges::mismatch(rest, secret).in1 - rest.begin())));
  }
  const std::string_view tail = secret.substr(secret.size() - shortest_fragment);
  for (std::size_t at = text.find(tail); at != std::string::npos; at = text.find(tail, at + 1)) {
    const std::string_view before = text.substr(0, at + tail.size());
    const auto start = std::mismatch(before.rbegin(), before.rend(), secret.rbegin(), secret.rend()).first;
    found.push_back(secret_at(before.rend() - start, before.size()));
  }
}

}  // namespace

bool is_secret_name(std::string_view name) {
  static const RE2 pattern("(?i)TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY|_KEY$|_PWD$|_PASS$|_PAT$",
                           RE2::Latin1);
  return RE2::PartialMatch({name.data(), name.size()}, pattern);
}

bool is_distinctive(std::string_view value) {
  static const RE2 common(R"((?is)\s*(.{0,3}|[0-9.]{1,5}|true|false|none|null|auto|default|(en|dis)abled?)\s*)",
                          RE2::Latin1);
  return !RE2::FullMatch({value.data(), value.size()}, common) && !contains(redacted, value) &&
         !value.starts_with(redacted);
}

Strings spellings_of(const std::string& value) {
  const std::string quoted = json_text(value);
  Strings spellings{value,
                    trim(value),
                    quoted.substr(1, quoted.size() - 2),
                    percent_encoded(value),
                    printable_line(value),
                    replace_all(value, "'", R"('\'')"),
                    replace_all(replace_all(value, "\\", "\\\\"), "'", "\\'")};
  for (std::size_t offset = 0; offset < 3 && value.size() > longest_word_like && is_distinctive(value); ++offset) {
    spellings.push_back(base64_part(value, offset));
  }
  for (const std::string& line : split(value, "\r\n")) {
    if (line.size() >= shortest_fragment && !line.starts_with("-----")) spellings.push_back(trim(line));
  }
  std::erase_if(spellings, [](const std::string& spelling) { return !is_distinctive(spelling); });
  return spellings;
}

std::vector<Replacement> find_secret(std::string_view text, std::string_view secret) {
  std::vector<Replacement> found;
  // The ends of a path, a URL or a sentence are also those of harmless ones.
  const bool is_token = !secret.starts_with('/') && !contains(secret, "://") && !contains(secret, " ");
  if (is_token && secret.size() >= 2 * shortest_fragment) {
    find_fragments(text, secret, found);
    return found;
  }
  for (std::size_t at = text.find(secret); at != std::string::npos; at = text.find(secret, at + 1)) {
    const std::size_t end = at + secret.size();
    const bool inside_word = is_word_character(text, at - 1) || is_word_character(text, end);
    if (!inside_word || !is_word_like(secret)) found.push_back(secret_at(at, end));
  }
  return found;
}

std::vector<Replacement> find_after_name(std::string_view text, std::string_view name, std::string_view value) {
  std::vector<Replacement> found;
  for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    const std::size_t name_end = at + name.size();
    const std::size_t begin = std::min(text.find_first_not_of("\"' =:", name_end), text.size());
    const bool is_assigned = text.substr(name_end, begin - name_end).find_first_of("=:") != std::string::npos &&
                             text.substr(begin).starts_with(value);
    if (is_assigned && !is_word_character(text, at - 1) && !is_word_character(text, begin + value.size())) {
      found.push_back(secret_at(begin, begin + value.size()));
    }
  }
  return found;
}

std::vector<Replacement> find_url_secrets(std::string_view text) {
  static const RE2 password(
      R"(://[^\x00-\x20:/"'<>]*:([^\x00-\x20/"<>]+|[^\x00-\x20/"<>0-9][^\x00-\x20"'<>@]*)@[\w\[])", RE2::Latin1);
  static const RE2 token_as_user(R"(https?://([\w.~%-]{20,})(?::|:x-oauth-basic)?@)", RE2::Latin1);
  static const RE2 conda_token(R"(://[\w.:-]+/t/([\w]+-[\w-]{12,})/)", RE2::Latin1);
  static const RE2 url_query(R"(://[^\x00-\x20"'<>?]*(\?[^\x00-\x20"'<>#]+))", RE2::Latin1);
  static const RE2 parameter(R"([?&;]([\w-]+)=([^&;]+))", RE2::Latin1);
  std::vector<Replacement> found;
  if (!contains(text, "://")) return found;
  const auto add = [&](std::string_view value) {
    const auto begin = static_cast<std::size_t>(value.data() - text.data());
    const bool is_image_tag = text.substr(begin + value.size()).starts_with("@sha256:");
    if (!is_placeholder(value) && !is_image_tag) found.push_back(secret_at(begin, begin + value.size()));
  };
  for (const RE2* pattern : {&password, &token_as_user, &conda_token}) {
    each_match<1>(*pattern, text, [&](const auto& groups) { add(groups[0]); });
  }
  each_match<1>(url_query, text, [&](const auto& query) {
    each_match<2>(parameter, query[0], [&](const auto& groups) {
      if (is_secret_name(groups[0])) add(groups[1]);
    });
  });
  return found;
}

std::vector<std::pair<std::string, std::string>> find_assignments(std::string_view text) {
  // In source code a name in lower case is seldom a variable of the environment, so it counts only after `export`.
  static const RE2 assignment(
      R"((?m)(\bexport +\w+|\b[A-Z][A-Z0-9_]*)=("[^"$`\n]+"|'[^'\n]+'|[^\x00-\x20;&|()<>$`'"\\]+)(?:$|[\x00-\x20;&|)'"]))",
      RE2::Latin1);
  std::vector<std::pair<std::string, std::string>> found;
  each_match<2>(assignment, text, [&](const auto& groups) {
    const bool quoted = groups[1].starts_with('"') || groups[1].starts_with('\'');
    const std::string_view value = quoted ? groups[1].substr(1, groups[1].size() - 2) : groups[1];
    if (!is_placeholder(value)) found.emplace_back(split(groups[0]).back(), value);
  });
  return found;
}

}  // namespace reprobox

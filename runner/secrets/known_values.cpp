#include "runner/secrets/known_values.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "runner/secrets/secrets.hpp"
#include "sandbox/base/json.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::secrets {
namespace {

constexpr std::size_t shortest_spelling = sizeof(std::uint32_t);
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

Strings spellings_of(const std::string& value) {
  const std::string quoted = json_text(value);
  Strings spellings{value,
                    trim(value),
                    quoted.substr(1, quoted.size() - 2),
                    percent_encoded(value),
                    printable_line(value),
                    replace_all(value, "'", R"('\'')"),
                    replace_all(replace_all(value, "\\", "\\\\"), "'", "\\'")};
  for (std::size_t offset = 0; offset < 3 && value.size() > longest_word_like; ++offset)
    spellings.push_back(base64_part(value, offset));
  for (const std::string& line : split(value, "\r\n")) {
    if (line.size() >= shortest_fragment && !line.starts_with("-----")) spellings.push_back(trim(line));
  }
  std::erase_if(spellings, [](const std::string& spelling) {
    return spelling.size() < shortest_spelling || contains(redacted, spelling) || spelling.starts_with(redacted);
  });
  return spellings;
}

// Output is cut at a byte count and a summary at a width, either of which may fall inside a token. The ends of a path,
// a URL or a sentence are also those of harmless ones.
bool counts_when_cut(std::string_view secret) {
  return secret.size() >= 2 * shortest_fragment && !secret.starts_with('/') && !contains(secret, "://") &&
         !contains(secret, " ");
}

constexpr unsigned start_hash_bits = 20;

std::uint32_t hash_of_start(const char* bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return (word * 0x9e3779b1U) >> (32 - start_hash_bits);
}

// How far `secret` reaches around an anchor of it at `at`. Empty if this is no occurrence.
std::pair<std::size_t, std::size_t> extent_of(std::string_view text, std::size_t at, std::string_view secret,
                                              bool from_end) {
  if (from_end) {
    const std::string_view before = text.substr(0, at + shortest_fragment);
    const auto start = std::mismatch(before.rbegin(), before.rend(), secret.rbegin(), secret.rend()).first;
    return {before.rend() - start, before.size()};
  }
  const std::string_view rest = text.substr(at);
  const std::size_t end = at + (std::ranges::mismatch(rest, secret).in1 - rest.begin());
  if (counts_when_cut(secret)) return {at, end};
  const bool inside_word = is_word_character(text, at - 1) || is_word_character(text, end);
  return {at, end - at == secret.size() && (!inside_word || !is_word_like(secret)) ? end : at};
}

}  // namespace

void KnownValues::add(const std::string& value, const Label& label) {
  for (const std::string& spelling : spellings_of(value)) {
    const auto [entry, is_new] = labels_.emplace(spelling, label);
    if (!is_new) continue;
    const std::string_view kept = entry->first;
    add_anchor(kept.substr(0, shortest_fragment), {&*entry, false});
    if (counts_when_cut(kept)) add_anchor(kept.substr(kept.size() - shortest_fragment), {&*entry, true});
  }
}

void KnownValues::add_anchor(std::string_view bytes, Anchor anchor) {
  may_start_.resize(std::size_t{1} << start_hash_bits);
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it reads a fixed number of bytes
  may_start_[hash_of_start(bytes.data())] = 1;
  anchor_sizes_.insert(bytes.size());
  anchors_.emplace(bytes, anchor);
}

// A summary that was cut to a width ends in dots.
void KnownValues::find_start_before(std::string_view text, std::size_t dots, std::vector<Replacement>& found) const {
  for (std::size_t size = std::min(dots, 2 * shortest_fragment); size >= shortest_spelling; --size) {
    if (may_start_[hash_of_start(&text[dots - size])] == 0 || is_word_character(text, dots - size - 1)) continue;
    const std::string start(text.substr(dots - size, size));
    if (const auto next = labels_.lower_bound(start); next != labels_.end() && next->first.starts_with(start))
      return found.push_back({dots - size, dots, next->second});
  }
}

std::vector<Replacement> KnownValues::find(std::string_view text) const {
  std::vector<Replacement> found;
  if (anchors_.empty()) return found;
  for (std::size_t at = 0; at + shortest_spelling <= text.size(); ++at) {
    if (may_start_[hash_of_start(&text[at])] == 0) continue;
    Replacement widest{at, at};
    for (const std::size_t size : anchor_sizes_) {
      for (auto [anchor, last] = anchors_.equal_range(text.substr(at, size)); anchor != last; ++anchor) {
        const auto& [secret, label] = *anchor->second.spelling;
        const auto [begin, end] = extent_of(text, at, secret, anchor->second.is_end);
        if (end > widest.end) widest.label = label;
        widest.begin = std::min(widest.begin, begin);
        widest.end = std::max(widest.end, end);
      }
    }
    if (widest.end > at) found.push_back(std::move(widest));
  }
  for (std::size_t dots = text.find("..."); dots != std::string::npos;
       dots = text.find("...", text.find_first_not_of('.', dots)))
    find_start_before(text, dots, found);
  return found;
}

std::vector<Replacement> find_after_name(std::string_view text, const std::string& name, std::string_view value) {
  std::vector<Replacement> found;
  for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    const std::size_t name_end = at + name.size();
    const std::size_t begin = std::min(text.find_first_not_of("\"' =:", name_end), text.size());
    const bool is_assigned = text.substr(name_end, begin - name_end).find_first_of("=:") != std::string::npos &&
                             text.substr(begin).starts_with(value);
    if (is_assigned && !is_word_character(text, at - 1) && !is_word_character(text, begin + value.size())) {
      found.push_back({begin, begin + value.size(), {name, true}});
    }
  }
  return found;
}

}  // namespace reprobox::secrets

#include "runner/trial/failure/wildcards.hpp"

#include <algorithm>
#include <vector>

namespace reprobox::failures {
namespace {

// visible_lines() leaves no control character, so output cannot pass for a wildcard.
constexpr std::string_view any_field = "\x01";
constexpr std::string_view any_number = "\x02";  // a field with a digit
constexpr std::string_view any_text = "\x03";

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_letter(char byte) { return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z'); }

bool is_in_field(char byte) {
  return is_digit(byte) || is_letter(byte) || (byte & 0x80) != 0 || byte == '_' || byte == '.' || byte == '-' ||
         byte == '+' || byte == any_field[0] || byte == any_number[0];
}

// Takes a field or one mark of punctuation off the front of `rest`, which is not empty.
std::string_view take_piece(std::string_view& rest) {
  std::size_t size = 1;
  const auto joins_digits = [&] {
    return rest[size] == ':' && is_digit(rest[size - 1]) && size + 1 < rest.size() && is_digit(rest[size + 1]);
  };
  while (is_in_field(rest[0]) && size < rest.size() && (is_in_field(rest[size]) || joins_digits())) ++size;
  const std::string_view piece = rest.substr(0, size);
  rest.remove_prefix(size);
  return piece;
}

std::vector<std::string_view> pieces_of(std::string_view line) {
  std::vector<std::string_view> pieces;
  while (!line.empty()) pieces.push_back(take_piece(line));
  return pieces;
}

bool has_digit(std::string_view field) { return field == any_number || std::ranges::any_of(field, is_digit); }

// A short random name may have a digit twice by chance, and none the next time.
bool always_has_digit(std::string_view field) {
  return has_digit(field) && (field.size() >= 32 || std::ranges::none_of(field, is_letter));
}

bool piece_fits(std::string_view wanted, std::string_view piece) {
  return wanted == piece || (wanted == any_field && is_in_field(piece[0])) ||
         (wanted == any_number && has_digit(piece));
}

// Takes the pieces that fit off the front of both.
void skip_fitting(std::string_view& pattern, std::string_view& line) {
  while (!pattern.empty() && !line.empty()) {
    std::string_view pattern_rest = pattern;
    std::string_view line_rest = line;
    if (!piece_fits(take_piece(pattern_rest), take_piece(line_rest))) return;
    pattern = pattern_rest;
    line = line_rest;
  }
}

}  // namespace

bool fits(std::string_view pattern, std::string_view line) {
  if (pattern == line) return true;
  skip_fitting(pattern, line);
  if (pattern.starts_with(any_text)) return line.ends_with(pattern.substr(1));
  return pattern.empty() && line.empty();
}

std::optional<Widened> widened(std::string_view pattern, std::string_view line) {
  Widened result;
  std::size_t kept = 0;
  std::size_t changed_words = 0;
  while (!pattern.empty() && !line.empty()) {
    const std::string_view wanted = take_piece(pattern);
    const std::string_view piece = take_piece(line);
    if (piece_fits(wanted, piece)) {
      result.pattern += wanted;
      if (is_in_field(piece[0])) ++kept;
      continue;
    }
    if (!is_in_field(wanted[0]) || !is_in_field(piece[0])) return std::nullopt;
    ++result.changes;
    const bool is_value =
        result.pattern.ends_with('\'') || result.pattern.ends_with('/') || result.pattern.ends_with('=');
    const bool may_be_random = wanted.size() == piece.size() && piece.size() >= 8;
    if (!is_value && !may_be_random && !has_digit(wanted) && !has_digit(piece)) ++changed_words;
    result.pattern += always_has_digit(wanted) && always_has_digit(piece) ? any_number : any_field;
  }
  if (!pattern.empty() || !line.empty() || 2 * changed_words > kept) return std::nullopt;
  return result;
}

std::optional<std::string> bridged(std::string_view pattern, std::string_view line) {
  std::string_view pattern_rest = pattern;
  skip_fitting(pattern_rest, line);
  const std::string_view start = pattern.substr(0, pattern.size() - pattern_rest.size());
  const std::vector<std::string_view> ours = pieces_of(pattern_rest);
  const std::vector<std::string_view> theirs = pieces_of(line);
  const auto differing = std::mismatch(ours.rbegin(), ours.rend(), theirs.rbegin(), theirs.rend()).first;
  std::string end;
  for (auto piece = differing.base(); piece != ours.end(); ++piece) end += *piece;
  const std::string bridge = std::string(start) + std::string(any_text) + end;
  // "error: " and a wildcard would fit every error.
  const auto words =
      std::ranges::count_if(pieces_of(bridge), [](std::string_view piece) { return is_letter(piece[0]); });
  return words >= 3 ? std::optional(bridge) : std::nullopt;
}

std::string abridged(std::string line) {
  constexpr std::size_t kept_at_each_end = 250;
  constexpr std::size_t longest_field = 200;
  if (line.size() <= 2 * kept_at_each_end) return line;
  const std::vector<std::string_view> pieces = pieces_of(line);
  std::string shorter;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (i < kept_at_each_end || pieces.size() - i <= kept_at_each_end) shorter += pieces[i].substr(0, longest_field);
  }
  return shorter;
}

}  // namespace reprobox::failures

#include "sandbox/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cctype>
#include <numeric>
#include <utility>

namespace reprobox {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter != to[i - 1])}));
    }
  }
  return row.back();
}

bool acts_on_terminals(char32_t point) {
  const bool control = (point < 0x20 && point != '\n' && point != '\t') || (point >= 0x7f && point < 0xa0);
  const bool reorders = (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
  return control || reorders;
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[i + !big_endian]) << 8 |
                                   static_cast<unsigned char>(bytes[i + big_endian]));
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

}  // namespace

Strings split(std::string_view text, std::string_view separators) {
  Strings items;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    items.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return items;
}

Strings split_lines(std::string_view text) {
  Strings lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string join(const Strings& items, std::string_view separator) {
  std::string text;
  for (const std::string& item : items) text.append(&item == items.data() ? "" : separator).append(item);
  return text;
}

std::string trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t start = text.find_first_not_of(blanks);
  if (start == std::string_view::npos) return {};
  return std::string(text.substr(start, text.find_last_not_of(blanks) - start + 1));
}

std::string to_lower(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

std::string to_upper(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); !from.empty() && at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

void add_once(Strings& items, const std::string& item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
}

std::string without_logins(std::string text) {
  for (std::size_t at = text.find("://"); at != std::string::npos; at = text.find("://", at + 1)) {
    const std::size_t host = at + 3;
    const std::size_t sign = text.substr(host, text.find_first_of("/ \n", host) - host).rfind('@');
    if (sign != std::string::npos) text.erase(host, sign + 1);
  }
  return text;
}

std::string first_line(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

std::string last_lines(std::string_view text, std::size_t count) {
  Strings lines = split_lines(trim(text));
  lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(count, lines.size())));
  return join(lines, "\n");
}

std::string plain_text(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    return plain_text(from_utf16(bytes, bytes.front() == '\xfe'));
  }
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  return replace_all(replace_all(bytes, "\r\n", "\n"), "\r", "\n");
}

std::string printable(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::string result;
  for (const char *next = text.data(), *end = next + text.size(); next != end;) {
    const char* start = next;
    const utf::code_point point = utf::utf_traits<char>::decode(next, end);
    if (point == utf::illegal || point == utf::incomplete) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(*start));
      next = start + 1;
    } else if (acts_on_terminals(point)) {
      result += point < 0x80 ? fmt::format("\\x{:02x}", point) : fmt::format("\\u{:04x}", point);
    } else {
      result.append(start, next);
    }
  }
  return result;
}

std::string printable_line(std::string_view text, std::size_t width) {
  std::string line = replace_all(replace_all(printable(text), "\n", "\\n"), "\t", "\\t");
  if (line.size() <= width) return line;
  while (width > 0 && boost::locale::utf::utf_traits<char>::is_trail(line[width])) --width;
  return line.substr(0, width) + "...";
}

std::string shell_word(std::string_view text) {
  const auto harmless = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || contains("_-+=:,./@%", std::string(1, static_cast<char>(letter)));
  };
  if (!text.empty() && std::ranges::all_of(text, harmless)) return std::string(text);
  return fmt::format("'{}'", replace_all(text, "'", "'\\''"));
}

std::string shell_command(const Strings& words) {
  Strings quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return join(quoted, " ");
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(const Strings& items, std::string_view conjunction) {
  if (items.size() < 2) return join(items, "");
  return fmt::format("{} {} {}", join({items.begin(), items.end() - 1}, ", "), conjunction, items.back());
}

std::string listed_briefly(Strings items, std::size_t most) {
  if (items.size() > most) {
    items.at(most - 1) = fmt::format("{} more", items.size() - most + 1);
    items.resize(most);
  }
  return listed(items);
}

std::optional<std::string> nearest_word(std::string_view word, const Strings& candidates) {
  const std::string lower = to_lower(word.substr(0, 200));
  std::optional<std::string> nearest;
  std::size_t least = std::max<std::size_t>(2, lower.size() / 3) + 1;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(lower, to_lower(candidate));
    if (distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace reprobox

// Strings: taking them apart, and keeping strangers' text from acting as anything but text.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace reprobox {

using Strings = std::vector<std::string>;

// Splits at any of `separators` and drops empty items.
Strings split(std::string_view text, std::string_view separators = " \t\n");
// Keeps empty lines, so that an index gives a line number.
Strings split_lines(std::string_view text);
std::string join(const Strings& items, std::string_view separator);
std::string trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view part);
std::string first_line(std::string_view text);
std::string last_lines(std::string_view text, std::size_t count);
// Appends `item` unless it is there already.
void add_once(Strings& items, const std::string& item);
// Drops USER:PASSWORD@ from every URL.
std::string without_logins(std::string text);

// UTF-8 with LF line ends and no byte order mark, from a file as editors and PowerShell save it.
std::string plain_text(std::string_view bytes);

// Writes control characters, direction overrides and invalid UTF-8 as escapes. Newlines and tabs stay.
std::string printable(std::string_view text);
// The same on one line, cut to about `width` bytes.
std::string printable_line(std::string_view text, std::size_t width = std::string::npos);
// One word for a POSIX shell, quoted only if it needs to be.
std::string shell_word(std::string_view text);
std::string shell_command(const Strings& words);

// "1 trial", "14 trials"
std::string counted(std::size_t count, std::string_view noun);
// "a", "a and b", "a, b and c"
std::string listed(const Strings& items, std::string_view conjunction = "and");
// The same with at most `most` parts, which is 2 or more: "a, b and 5 more"
std::string listed_briefly(Strings items, std::size_t most);
// The candidate that `word` most likely misspells, if one is close.
std::optional<std::string> nearest_word(std::string_view word, const Strings& candidates);

}  // namespace reprobox

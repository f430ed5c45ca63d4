// Lines with wildcards where two runs differed.
//
// A line is a row of fields and the punctuation between them. A field is a word, a number, one name of a path, a UUID
// or a time of day, and it varies as a whole: two runs may share half of a time or of a random name by chance.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace reprobox::failures {

bool fits(std::string_view pattern, std::string_view line);

struct Widened {
  std::string pattern;
  std::size_t changes = 0;  // how many fields had to become wildcards
};

// A pattern that fits both, if they have the same punctuation and most of their words are equal. Numbers, quoted
// words and the names in a path may all differ.
std::optional<Widened> widened(std::string_view pattern, std::string_view line);

// For lines that differ in their number of fields: their common start and end, around a wildcard for any text.
std::optional<std::string> bridged(std::string_view pattern, std::string_view line);

// A very long line loses its middle, by fields so that the cut does not move with their lengths.
std::string abridged(std::string line);

}  // namespace reprobox::failures

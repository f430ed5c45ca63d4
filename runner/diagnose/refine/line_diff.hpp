// Two versions of a text as a list of edits, any of which can be applied without the others.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/search/search.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox {

// Longer texts are not compared, since the worst case takes quadratic time.
constexpr std::size_t most_compared_bytes = 2 << 20;
constexpr std::size_t most_compared_lines = 20'000;

// False for what is binary or too long.
bool can_compare_lines(std::string_view text);

class LineDiff {
 public:
  // Lines of the old text give way to lines of the new one. Each count may be zero, and each start is an index.
  struct Edit {
    std::size_t old_start = 0;
    std::size_t old_count = 0;
    std::size_t new_start = 0;
    std::size_t new_count = 0;
  };

  // An edit is a whole run of changed lines, or one line that comes, goes or takes another's place.
  enum class Grain { hunks, lines };

  LineDiff(std::string_view old_text, std::string_view new_text, Grain grain);

  const std::vector<Edit>& edits() const { return edits_; }
  // With their line ends.
  const Strings& old_lines() const { return old_; }
  const Strings& new_lines() const { return new_; }

  // The old text with the chosen edits.
  std::string text(const search::Mix& chosen) const;
  // The chosen edits as the hunks of a unified diff, which patch(1) applies to the old text.
  std::string unified(const search::Mix& chosen) const;

 private:
  void add_single_lines(const Edit& hunk);

  Strings old_;
  Strings new_;
  std::vector<Edit> edits_;
};

}  // namespace reprobox

#include "sandbox/launch/pattern_search.hpp"

#include <re2/re2.h>

#include "sandbox/base/error.hpp"

namespace reprobox::sandbox {

PatternSearch::PatternSearch(const Strings& patterns) {
  for (const std::string& pattern : patterns) {
    sought_.push_back(std::make_unique<RE2>("(?m)" + pattern, RE2::Quiet));
    if (sought_.back()->ok()) continue;
    throw Error(Fault::input, fmt::format("'{}' is not a valid regular expression", printable_line(pattern, 60)),
                "The syntax is RE2's.");
  }
}

PatternSearch::~PatternSearch() = default;

// The window slides along the stream, and each position shares `longest_match` bytes with the one before. Its first and
// last byte are context only, so that ^, $ and \b do not take a cut for the edge of a line or a word.
void PatternSearch::add(std::string_view bytes) {
  if (sought_.empty()) return;
  window_ += bytes;
  if (window_.size() < 8 * longest_match) return;
  search(window_.size() - 1);
  window_.erase(0, window_.size() - longest_match - 2);
  slid_ = true;
}

void PatternSearch::search(std::size_t end) {
  for (std::unique_ptr<RE2>& pattern : sought_) {
    if (pattern && pattern->Match(window_, slid_ ? 1 : 0, end, RE2::UNANCHORED, nullptr, 0)) pattern.reset();
  }
}

std::vector<bool> PatternSearch::finish() {
  search(window_.size());
  std::vector<bool> matched;
  matched.reserve(sought_.size());
  for (const std::unique_ptr<RE2>& pattern : sought_) matched.push_back(!pattern);
  return matched;
}

}  // namespace reprobox::sandbox

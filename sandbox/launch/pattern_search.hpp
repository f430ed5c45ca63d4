// Seeks patterns in a stream of any length, in bounded memory.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sandbox/base/text.hpp"
#include "sandbox/base/units.hpp"

namespace re2 {
class RE2;
}

namespace reprobox::sandbox {

class PatternSearch {
 public:
  // A match of up to this length is found wherever it lies.
  static constexpr std::size_t longest_match = 256 * kibibyte;

  // Throws for a pattern that RE2 refuses.
  explicit PatternSearch(const Strings& patterns);
  PatternSearch(const PatternSearch&) = delete;
  PatternSearch& operator=(const PatternSearch&) = delete;
  ~PatternSearch();

  void add(std::string_view bytes);
  // For each pattern, whether it matched.
  std::vector<bool> finish();

 private:
  void search(std::size_t end);

  std::vector<std::unique_ptr<re2::RE2>> sought_;  // null once it has matched
  std::string window_;
  bool slid_ = false;
};

}  // namespace reprobox::sandbox

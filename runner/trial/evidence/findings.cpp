#include "runner/trial/evidence/findings.hpp"

#include <cctype>

#include "runner/trial/evidence/names.hpp"

namespace reprobox::evidence {
namespace {

bool has_word(std::string_view text, std::string_view word) {
  const auto joins = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if (!joins(at - 1) && !joins(at + word.size())) return true;
  }
  return false;
}

}  // namespace

int Comparison::ties_of(const std::string& path) const {
  constexpr std::size_t innermost = 12;
  constexpr std::size_t shortest_name = 4;
  const std::string name = file_name(path);
  if (is_runtime(name)) return 0;
  const auto real = bad.real_paths.find(path);
  for (std::size_t index = 0; index < std::min(failure.frames.size(), innermost); ++index) {
    const sandbox::Frame& frame = failure.frames[index];
    if (frame.module == name || frame.path == path || (real != bad.real_paths.end() && frame.path == real->second)) {
      return weight::in_backtrace;
    }
  }
  return name.size() >= shortest_name && has_word(last_lines(failure.err, 8), name) ? weight::tie : 0;
}

}  // namespace reprobox::evidence

#include "sandbox/launch/output.hpp"

#include <algorithm>

#include "sandbox/base/text.hpp"

namespace reprobox::sandbox {

void BoundedOutput::add(std::string_view bytes) {
  size_ += bytes.size();
  const std::size_t for_head = std::min(bytes.size(), kept_at_each_end - head_.size());
  head_ += bytes.substr(0, for_head);
  tail_ += bytes.substr(for_head);
  if (tail_.size() > 4 * kept_at_each_end) tail_.erase(0, tail_.size() - kept_at_each_end);
}

std::string BoundedOutput::text() const {
  return head_ + tail_.substr(tail_.size() - std::min(tail_.size(), kept_at_each_end));
}

std::string TextRemover::pass(std::string_view bytes, bool last) {
  if (text_.empty()) return std::string(bytes);
  std::string passed = replace_all(held_.append(bytes), text_, "");
  std::size_t held = last ? 0 : std::min(passed.size(), text_.size() - 1);
  while (!passed.ends_with(std::string_view(text_).substr(0, held))) --held;
  held_ = passed.substr(passed.size() - held);
  passed.resize(passed.size() - held);
  return passed;
}

}  // namespace reprobox::sandbox

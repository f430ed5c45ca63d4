// What is kept of a command's output.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "sandbox/base/units.hpp"

namespace reprobox::sandbox {

// Keeps the two ends of a stream of any length.
class BoundedOutput {
 public:
  static constexpr std::size_t kept_at_each_end = 64 * kibibyte;

  void add(std::string_view bytes);
  bool truncated() const { return size_ > 2 * kept_at_each_end; }
  std::string text() const;

 private:
  std::string head_;
  std::string tail_;
  std::uint64_t size_ = 0;
};

// Takes one text out of a stream that comes in pieces.
class TextRemover {
 public:
  // With "" all passes.
  explicit TextRemover(std::string text) : text_(std::move(text)) {}

  // Holds back an end that could be the start of the text, until more comes or `last` is set.
  std::string pass(std::string_view bytes, bool last = false);

 private:
  std::string text_;
  std::string held_;
};

}  // namespace reprobox::sandbox

// The values between two of a limit or of a numeric variable, as whole numbers.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "runner/model/delta.hpp"

namespace reprobox {

struct NumberScale {
  // Nothing stands for `unlimited`, which at most one side is.
  std::optional<std::int64_t> good;
  std::optional<std::int64_t> bad;
  std::int64_t step = 1;                          // the least difference that can matter
  std::function<std::string(std::int64_t)> text;  // as the answer spells a number: sizes are in bytes
  std::function<std::optional<std::int64_t>(const std::string&)> number;  // the way back
  std::function<Json(const std::string&)> value;                          // that text as a side holds it
};

// Nothing unless both sides hold a quantity. A seed, a port or an id has no threshold, and another could do harm.
std::optional<NumberScale> number_scale_of(const Delta& delta);

}  // namespace reprobox

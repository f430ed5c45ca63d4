// The launcher's own side: it forks an init for each order.
#pragma once

#include <string_view>

namespace reprobox::sandbox {

// How a Server starts one: this program with two arguments, and its end of the channel under a fixed number.
constexpr std::string_view launcher_name = "reprobox-launcher";
constexpr std::string_view confined_word = "confined";
constexpr int order_descriptor = 3;

}  // namespace reprobox::sandbox

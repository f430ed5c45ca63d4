// The deltas whose value is one word, such as a limit. A new one is a row in its kind's list and a member of
// sandbox::Spec.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sandbox/spec/spec.hpp"

namespace reprobox {

struct Setting {
  std::string name;  // stack
  // Checks what a manifest says and gives its one spelling. A bad value is an input fault.
  std::function<Json(const std::string&)> read;
  std::function<void(const Json&, sandbox::Spec&)> apply;
  Json default_value;
  // For a quantity, which has a threshold: a value as a number, and the least difference that can matter.
  std::function<std::uint64_t(const Json&)> number;
  std::uint64_t step = 1;
};

const std::vector<Setting>& limit_settings();
const std::vector<Setting>& system_settings();
const std::vector<Setting>& machine_settings();

// Throws "`TEXT` is not WHAT for `NAME`".
[[noreturn]] void refuse_value(std::string_view name, std::string_view text, std::string_view what, std::string remedy);
// Reads true, yes, on and their opposites, in any letter case.
bool read_flag(std::string_view name, std::string_view text);

}  // namespace reprobox

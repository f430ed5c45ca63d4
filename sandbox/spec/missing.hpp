// What a host did not allow, of all that a Spec asked for.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sandbox/base/text.hpp"

namespace reprobox::sandbox {

// The members of a Spec that a host may be unable to apply.
enum class Setting {
  stack,
  nofile,
  address_space,
  file_size,
  disk,
  processes,
  memory,
  cpus,
  aslr,
  clock,
  dir_order,
  arch,
  cpu,
  watch
};

// As deltas are named: "limit:cpus", "system:aslr", "cpu".
std::string_view setting_id(Setting setting);
std::optional<Setting> setting_with_id(std::string_view id);

struct Missing {
  Missing(std::string text, std::optional<Setting> unapplied = {}) : sentence(std::move(text)), setting(unapplied) {}
  Missing(const char* text) : sentence(text) {}
  operator const std::string&() const { return sentence; }

  std::string sentence;
  std::optional<Setting> setting;  // nothing for a protection, and for whatever else no Spec can choose

  bool operator==(const Missing&) const = default;
  bool operator<(const Missing& other) const { return sentence < other.sentence; }
};

Strings sentences(const std::vector<Missing>& missing);
inline std::string join(const std::vector<Missing>& missing, std::string_view separator) {
  return reprobox::join(sentences(missing), separator);
}
using reprobox::join;

}  // namespace reprobox::sandbox

// One difference between the good side and the bad side.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/formats/manifest/environment.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox {

struct Delta {
  std::string id;
  Json good;  // null: unset, absent, not installed or at its default
  Json bad;

  Strings with;  // the packages that move along with this one
  std::optional<std::string> last_good;
  std::optional<std::string> first_bad;
  Strings skipped;  // releases between those two that could not be tested

  Strings narrowed;       // the items of the bad list that matter
  Strings lacks;          // the items of the good list whose absence matters
  bool any_item = false;  // they matter apart from each other, not only all together
};

using Deltas = std::vector<Delta>;

REPROBOX_DECLARE_JSON(Delta);

// A side's settings, and the variables that its image sets beneath them.
struct SideValues {
  const Environment& environment;
  const Variables& image_variables;
};

// Entries that are written differently and come to the same, such as a stated default, are no delta.
Deltas diff(const SideValues& good, const SideValues& bad);

// Makes `id` in `environment` what it is in `source`.
void take_entry(const std::string& id, const Environment& source, Environment& environment);

}  // namespace reprobox

// One difference between the good side and the bad side.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/model/environment.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox {

struct Delta {
  DeltaId id;
  Json good;  // null: unset, absent, not installed or at its default
  Json bad;
  DeltaIds with;  // the packages that move along with this one

  // What follows is set where the delta is part of a cause and was narrowed.
  std::optional<std::string> last_good;
  std::optional<std::string> first_bad;
  Strings skipped;            // releases between those two that could not be tested
  bool is_downgrade = false;  // the bad version is the older one, so `last_good` is the release that fixed it
  Strings narrowed;           // the items of the bad list that matter
  Strings lacks;              // the items of the good list whose absence matters
  bool any_item = false;      // they matter apart from each other, not only all together
  std::string not_narrowed;   // why a narrowing gave no answer, or only part of one
};

using Deltas = std::vector<Delta>;

// Of a package delta's value, which may end in =BUILD.
std::string version_in(const Json& value);

// A side's settings, and the variables that its image sets beneath them.
struct SideValues {
  const Environment& environment;
  const Variables& image_variables;
};

// Entries that are written differently and come to the same, such as a stated default, are no delta.
Deltas diff(const SideValues& good, const SideValues& bad);

}  // namespace reprobox

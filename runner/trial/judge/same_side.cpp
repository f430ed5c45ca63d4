#include "runner/trial/judge/same_side.hpp"

#include <algorithm>

#include "runner/trial/evidence/names.hpp"

namespace reprobox {

bool same_side(const Trial& one, const Trial& other) {
  const bool same_pins = one.pins == other.pins || (one.pins && other.pins && *one.pins == *other.pins);
  return same_pins && one.environment == other.environment && one.removed == other.removed && one.placements.empty() &&
         other.placements.empty();
}

bool place_may_move(const FailureEvidence& failure, const Trial& one, const Trial& other) {
  const auto is_named = [&](const std::string& path) {
    const auto names_it = [name = evidence::file_name(path)](const Clue& clue) { return clue.site.file == name; };
    return std::ranges::any_of(failure.lines, names_it) || std::ranges::any_of(failure.tests, names_it);
  };
  const auto changes_code = [&](const Trial& ours, const Trial& theirs) {
    if (std::ranges::any_of(ours.placements, is_named, &sandbox::Placement::target)) return true;
    return std::ranges::any_of(ours.environment, [&](const auto& entry) {
      const auto& [id, value] = entry;
      // A link can bring any file under the name that the error gives.
      const bool may_hold_it = id.kind() == DeltaKind::script || id.kind() == DeltaKind::git ||
                               (id.kind() == DeltaKind::file && (value.contains("link") || is_named(id.name())));
      return may_hold_it && (!theirs.environment.contains(id) || theirs.environment.at(id) != value);
    });
  };
  return changes_code(one, other) || changes_code(other, one);
}

}  // namespace reprobox

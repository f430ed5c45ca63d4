#include "runner/trial/judge/same_side.hpp"

#include <algorithm>

#include <set>
#include "runner/model/surroundings.hpp"
#include "runner/trial/evidence/names.hpp"

namespace reprobox {

bool same_side(const Trial& one, const Trial& other) {
  const bool same_pins = one.pins == other.pins || (one.pins && other.pins && *one.pins == *other.pins);
  return same_pins && one.environment == other.environment && one.removed == other.removed &&
         one.only_tests == other.only_tests && one.placements.empty() && other.placements.empty();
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

void rename_workdir(const FailureEvidence& failure, const Trial& failing_side, const Trial& trial,
                    sandbox::Outcome& outcome) {
  const std::string named = workdir_of(failing_side.environment);
  if (named == workdir_of(trial.environment)) return;
  // Where a link leads to the folder, a program may know it by either path.
  const bool is_quoted =
      std::ranges::any_of(failure.lines, [&](const Clue& clue) { return contains(clue.text, named); });
  const std::string theirs = is_quoted ? named : real_workdir_of(failing_side);
  // A script may spell /work out, which leads to the workdir on both sides.
  const auto has_work = [](const Clue& clue) { return with_folder_replaced(clue.text, "/work", "") != clue.text; };
  if (workdir_of(trial.environment) == work_folder && std::ranges::any_of(failure.lines, has_work)) return;
  for (const std::string& ours : std::set{workdir_of(trial.environment), real_workdir_of(trial)}) {
    for (std::string* text : {&outcome.out, &outcome.err}) *text = with_folder_replaced(*text, ours, theirs);
  }
}

}  // namespace reprobox

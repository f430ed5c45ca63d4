// One difference between the good side and the bad side.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/model/environment.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox {

// A line that differs between two versions of a file.
struct ChangedLine {
  std::size_t line = 0;  // in the bad file, from 1; for a line that it lacks, the one that follows the gap
  std::optional<std::string> good;
  std::optional<std::string> bad;
};

// A file that differs between two releases of a package.
struct ChangedFile {
  std::string file;
  std::optional<std::string> diff;  // only the hunks that matter; nothing for a binary file
};

struct Delta {
  DeltaId id;
  Json good;  // null: unset, absent, not installed or at its default
  Json bad;
  DeltaIds with;             // the packages that move along with this one
  DeltaIds builds;           // the source packages that are built with this one
  bool only_builds = false;  // the sides differ in it as a build tool alone

  // What follows is set where the delta is part of a cause and was narrowed.
  std::optional<std::string> last_good;  // a release, a commit or a number
  std::optional<std::string> first_bad;
  Strings skipped;                   // values between those two that could not be tested
  bool is_downgrade = false;         // the bad version is the older one, so `last_good` is the release that fixed it
  Strings narrowed;                  // the items of the bad list that matter
  Strings lacks;                     // the items of the good list whose absence matters
  bool any_item = false;             // items or lines matter apart from each other, not only all together
  std::string title;                 // of the commit that `first_bad` names, or `last_good` for a downgrade
  std::vector<ChangedLine> lines;    // of a file, those that matter
  std::vector<ChangedFile> changes;  // of the first bad release, those that matter
  std::vector<Delta> packages;       // of an OS, those that matter
  Strings traits;                    // of a path, those that matter: "a space"
  std::string not_narrowed;          // why a narrowing gave no answer, or only part of one
};

using Deltas = std::vector<Delta>;

// How to apply one part of a fix, where its value alone does not say.
struct FixStep {
  DeltaId id;
  std::vector<ChangedLine> lines;  // of a file, those to take back
  Strings specs;                   // for a package, what to add to the manifest's list
};

// Of a package delta's value, which may end in =BUILD.
std::string version_in(const Json& value);
// Whether it is a package that both sides have, in different versions.
bool changes_version(const Delta& delta);

// A side's settings, and the variables that its image sets beneath them.
struct SideValues {
  const Environment& environment;
  const Variables& image_variables;
};

// Entries that are written differently and come to the same, such as a stated default, are no delta.
Deltas diff(const SideValues& good, const SideValues& bad);

}  // namespace reprobox

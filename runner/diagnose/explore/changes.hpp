// What can be changed on one particular side, and which changes can share a trial.
#pragma once

#include "images/pins/pins.hpp"
#include "runner/diagnose/explore/catalogue.hpp"
#include "runner/model/manifest.hpp"

namespace reprobox::explore {

// The side that is explored.
struct Origin {
  Side side;
  images::Pins pins;
  Variables image_variables;
  bool in_vm = false;
};

struct Change {
  std::string name;
  std::string topic;

  DeltaIds ids;        // the entries of the environment that it changes
  Environment values;  // an id that is not here goes back to its default
  Strings installs;    // apt packages that the side lacks
  std::string os;
  std::optional<DeltaId> package;  // for another `version` of it
  std::string version;
};

using Changes = std::vector<Change>;

// The catalogue's entries that suit the goal and would change something. Towards a pass, also each of the side's own
// variables and settings taken back.
Changes changes_for(const Origin& origin, const Catalogue& catalogue, Goal goal);

// The entries with `steadies` that would change something.
Changes steadying_changes(const Origin& origin, const Catalogue& catalogue);
// The entries with `seeds`, each with its variables set to `seed`.
Changes seeding_changes(const Origin& origin, const Catalogue& catalogue, std::size_t seed);

// As few groups as first fit gives, in which no two changes touch the same entry. Another OS, CPU or version is alone.
std::vector<Changes> compatible_groups(const Changes& changes);

}  // namespace reprobox::explore

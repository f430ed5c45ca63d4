// The ordered search over a package's releases. It tries every release of an unresolved stretch, however long.
#pragma once

#include "runner/search/ordered.hpp"

namespace reprobox::search {

// The members of an `OrderedProblem`.
struct Walk {
  std::size_t releases = 2;
  double rate = 1;
  std::vector<PositionTrial> known;
  std::size_t width = 1;
};

Boundary walk_releases(const Walk& walk, const PositionOracle& oracle);

}  // namespace reprobox::search

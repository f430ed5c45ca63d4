#include "runner/search/releases.hpp"

namespace reprobox::search {

Boundary walk_releases(const Walk& walk, const PositionOracle& oracle) {
  return find_boundary({walk.releases, walk.rate, walk.known, walk.width, walk.releases}, oracle);
}

}  // namespace reprobox::search

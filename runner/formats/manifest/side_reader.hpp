// The keys that describe one side, which a baseline may give again.
#pragma once

#include "runner/formats/manifest/neighbours.hpp"

namespace reprobox {

Strings side_keys();

// Lays the side's keys in `map` over `side`. Without neighbours, no file is opened and packages are taken as written.
void read_side(const yaml::Node& map, const Neighbours* neighbours, Side& side);

}  // namespace reprobox

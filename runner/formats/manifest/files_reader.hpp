// The `files` key.
#pragma once

#include "runner/formats/manifest/neighbours.hpp"

namespace reprobox {

// Lays the entries over `environment`. A folder becomes one entry for each thing in it.
void read_files(const yaml::Node& files, const Neighbours* neighbours, Environment& environment);

// The `commits` key, with which a record or a bundle says which commit a folder of its `files` holds.
void read_commits(const yaml::Node& commits, Environment& environment);

// The absolute path inside the root that a map's key names.
std::string read_target(const yaml::Node& entry);

}  // namespace reprobox

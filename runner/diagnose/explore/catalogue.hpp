// The changes that are known to bring failures about or to take them away.
#pragma once

#include <optional>

#include "runner/formats/yaml/node.hpp"
#include "runner/model/exploration.hpp"

namespace reprobox::explore {

struct Entry {
  std::string name;
  std::string topic;
  std::optional<Goal> seeks;  // nothing: either
  std::string arch;           // empty: any
  Strings needs;              // apt packages
  std::string preload;        // goes first in LD_PRELOAD
  yaml::Node change;          // in a baseline's syntax
  bool steadies = false;      // it may make a flaky failure show in every run
  Strings seeds;              // variables that fix a source of randomness, for which values are tried
};

using Catalogue = std::vector<Entry>;

// Anything wrong is an input fault with the file and the line.
Catalogue read_catalogue(std::string text, std::string name);
Catalogue built_in_catalogue();

}  // namespace reprobox::explore

// The one table of package managers. A new one is a Manager and a row in it.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "images/manager/manager.hpp"

namespace reprobox::images {

class Roots;

// What is known of a manager with no store or client at hand.
struct Ecosystem {
  std::string_view name;     // its key under `packages`, and the start of its delta ids
  std::string_view equals;   // what stands between a name and a version in a spec
  bool shows_build = false;  // whether people write a version as VERSION=BUILD
  Strings source_options;    // the options among its specs that say where packages come from
  std::unique_ptr<Manager> (*make)(Context&, Roots&) = nullptr;
};

// In the order in which they are installed.
const std::vector<Ecosystem>& ecosystems();
Strings manager_names();

// Null if there is none of that name.
const Ecosystem* find_ecosystem(std::string_view name);
// An input fault if there is none.
const Ecosystem& ecosystem_named(std::string_view name);

}  // namespace reprobox::images

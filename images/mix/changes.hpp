// How one manager's packages differ between two sides, name by name.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "images/build/builder.hpp"

namespace reprobox::images {

// Where a side has a package: in its root, on top of it, both or neither. Points into that side's Pins.
struct Placed {
  const Package* root = nullptr;
  const Package* top = nullptr;

  const Package* installed() const { return top != nullptr ? top : root; }
};

struct Change {
  std::string name;
  Placed good;
  Placed bad;

  bool changes_version() const;  // adding and removing count
  bool swaps_version() const { return good.installed() != nullptr && bad.installed() != nullptr && changes_version(); }
};

// More versions than this that can only move together are a stack that was rebuilt as a whole. Its backtraces end in
// whichever shared library noticed the fault.
constexpr std::ptrdiff_t most_versions_in_a_small_group = 8;

// What goes on top of the root, and the root's packages where they are that manager's.
PackagesByName installed_in(const Pins& pins, const std::string& manager);

// Sorted by name.
std::vector<Change> changes_between(const Pins& good, const Pins& bad, const std::string& manager);
// Puts the bad side of these changes into `pins`.
void apply_changes(const std::vector<const Change*>& changes, const std::string& manager, Pins& pins);
void set_packages(Pins& pins, const std::string& manager, Packages packages);

// The spec for any build of this package's version.
std::string version_spec(const Manager& manager, const Package& package);

}  // namespace reprobox::images

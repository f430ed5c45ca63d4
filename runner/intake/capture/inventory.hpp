// Sorts what a command used into packages and loose files.
#pragma once

#include "runner/intake/capture/observe.hpp"
#include "runner/intake/capture/owners.hpp"
#include "runner/intake/capture/pythons.hpp"

namespace reprobox::capture {

struct UsedPackage {
  Owner owner;
  Paths files;
};

struct Inventory {
  std::map<std::string, UsedPackage> packages;  // by delta id: apt:libc6
  Paths loose;                                  // files, links and folders that no package brings, or not as they are
  Paths unread;                                 // of either kind: files that were only asked about
  Paths removed;                                // looked for, and gone although a package installed them
  Paths foreign;                                // of a package manager or an environment that a manifest cannot name
  Pythons pythons;

  // For a package that no archive serves.
  void copy_instead(const std::string& id);
};

Inventory take_inventory(const Observation& seen);

}  // namespace reprobox::capture

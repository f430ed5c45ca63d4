// Other releases of one package, in an otherwise unchanged side. Packages are named by delta id.
#pragma once

#include <string>

#include "images/build/builder.hpp"

namespace reprobox::images {

struct PackageId {
  std::string manager;
  std::string name;
};

PackageId read_package_id(const std::string& id);

// Published versions, oldest first.
Strings releases_of(Builder& builder, const Pins& pins, const std::string& id);

// Those strictly between two versions, in order from `from` to `to`, whichever is the newer.
Strings releases_between(Builder& builder, const Pins& pins, const std::string& id, const std::string& from,
                         const std::string& to);

// `pins` with that version, and as few other packages moved or added as it takes, from the channels, indexes and files
// that `request` names. A release that cannot be installed, or that its users would desert, is an environment fault.
Pins with_version(Builder& builder, const Pins& pins, const std::string& id, const std::string& version,
                  const Request& request);

// Where a package is to change.
struct Reach {
  bool installed = true;
  Strings builds;  // the names of the source packages that are to be built with it
  Strings limits;  // specs that the packages which have to move along must still meet
};

// The same, for a package that may be a build tool too. Where it is also installed, a source package that rules the
// release out keeps its tools, as under a constraint.
Pins with_release(Builder& builder, const Pins& pins, const std::string& id, const std::string& version,
                  const Request& request, const Reach& reach);

// The same for any specs, such as a debugger to add.
Pins with_packages(Builder& builder, const Pins& pins, const std::string& manager, const Strings& specs,
                   const Strings& limits = {});

}  // namespace reprobox::images

// One release's root with chosen packages of another moved in, which narrows a difference in `os` to its packages.
//
// apt decides what must move along, but is shown only the other side's pins and no mirror. So a mix holds nothing that
// is in neither side, needs no package lists, and is the same on any day.
#pragma once

#include <string>
#include <vector>

#include "images/apt/apt_client.hpp"

namespace reprobox::images {

struct PackageMove {
  std::string name;
  std::string from;  // the base side's version; empty if it lacks the package
  std::string to;    // empty if the package has to go

  bool operator==(const PackageMove&) const = default;
};

struct ReleaseMix {
  // The base side's os and root. Other managers' packages are kept as they are, so pip's may not suit a moved python3.
  Pins pins;
  std::vector<PackageMove> chosen;
  std::vector<PackageMove> with;  // what had to move, come or go as well
};

// The packages of `other` that `base` lacks or has in another version, by name. Either side may be the newer one.
// None unless both roots are made of .deb files for one architecture, since an image pins no packages.
std::vector<PackageMove> movable_packages(const Pins& base, const Pins& other);

// The installed packages that depend on this one.
Strings packages_needing(const Pins& pins, const std::string& name);

// `paths`, and all that their symbolic links lead to in the image, since a package may own any name of such a chain.
Strings with_link_targets(const Image& image, Strings paths);

// Moves some of those that movable_packages() gives. If apt finds no way, that is an environment fault. It downloads
// and builds nothing.
ReleaseMix move_packages(const Pins& base, const Pins& other, const Strings& names, Context& context,
                         const OfficialImage& official);

}  // namespace reprobox::images

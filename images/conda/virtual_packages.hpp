// What the solver is told about the machine: facts of the root, never of this host.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "images/conda/match_spec.hpp"
#include "images/conda/micromamba.hpp"

namespace reprobox::images::conda {

// Known without building anything for a root of Debian packages.
std::optional<std::string> pinned_glibc(const Pins& pins);

// The root's glibc, the oldest kernel that reprobox runs on, no GPU, and the plainest CPU unless a spec names another.
VirtualPackages virtual_packages(Context& context, const Beneath& beneath, const std::vector<MatchSpec>& specs);

// Claims a GPU or a newer CPU if the solver's complaint is about that, since a spec then asked for such a build.
// False if nothing is left to claim.
bool claim_more(VirtualPackages& present, const std::string& complaint);

// The GPU that is claimed has a driver newer than any. These have older ones, newest first, if the complaint says that
// a package accepts no such driver.
std::vector<VirtualPackages> older_drivers(const VirtualPackages& present, const std::string& complaint);

}  // namespace reprobox::images::conda

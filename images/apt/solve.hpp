// Asks apt which packages to install.
#pragma once

#include <string>

#include "images/apt/apt_client.hpp"

namespace reprobox::images {

// The essential packages and apt, with all that they need.
Packages solve_base(AptClient& apt);

// What must be added to, or changed in, a system with this dpkg status file.
Packages solve_on_top(AptClient& apt, Store& store, const Strings& specs, const std::string& status);

// Oldest first.
Strings published_versions(AptClient& apt, const std::string& name);

// The same for every package at once.
std::map<std::string, Strings> all_published_versions(AptClient& apt);

// A sentence that names the published versions nearest to this one.
std::string nearest_on_offer(AptClient& apt, const std::string& name, const std::string& version);

// Why `apt-get install` failed: an environment fault if the packages cannot be had together.
Error refusal_of_apt(AptClient& apt, const Reply& reply);

}  // namespace reprobox::images

// A release past its end of life leaves the usual mirrors for an archive, one suite at a time, and some suites vanish.
// No list says where each is today, so apt is left to find that one is missing, and then looks in the next place.
#pragma once

#include <string>

#include "images/apt/mirrors.hpp"
#include "images/store/store.hpp"

namespace reprobox::images {

// Reads the output of a failed `apt-get update`. False if no suite is missing, or there is nowhere else to look.
bool follow_retirement(Mirrors& mirrors, const DebianRelease& release, const std::string& output);

// What the last update found, so that downloads need none.
void recall_retirement(const Store& store, Mirrors& mirrors, const DebianRelease& release);
void remember_retirement(Store& store, const Mirrors& mirrors, const DebianRelease& release);

}  // namespace reprobox::images

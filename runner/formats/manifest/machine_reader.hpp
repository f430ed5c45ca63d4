// The parts of `machine` that are more than a word.
#pragma once

#include "runner/formats/manifest/neighbours.hpp"

namespace reprobox {

// Comes after the key's settings have been read. A null in the place of `machine` also drops the sysctls.
void read_kernel_and_sysctls(const yaml::Node& machine, const Neighbours* neighbours, Side& side);

}  // namespace reprobox

// The `expect` key.
#pragma once

#include "runner/formats/yaml/node.hpp"
#include "runner/model/expect.hpp"

namespace reprobox {

// Lays the keys of an `expect` map over `expect`.
void read_expect(const yaml::Node& map, Expect& expect);

}  // namespace reprobox

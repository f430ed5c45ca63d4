// What a record takes from the moment and the machine that it is made on.
#pragma once

#include "runner/model/record.hpp"

namespace reprobox {

HostFacts this_host();
// A new id, with the time and this host's facts.
Record start_record(std::string command, Manifest manifest);

}  // namespace reprobox

// The machines whose verdicts a record holds.
#pragma once

#include "runner/model/record.hpp"

namespace reprobox::jobs {

// Sets `record.nodes` from those that this command used and, if it went on with a search, those of `earlier`.
void note_nodes(Record& record, std::map<std::string, HostFacts> used, const Record* earlier);

}  // namespace reprobox::jobs

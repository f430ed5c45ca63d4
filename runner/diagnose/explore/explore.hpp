// From a record with one side to the changes that flip it.
#pragma once

#include "runner/diagnose/bisect/reproduction.hpp"
#include "runner/diagnose/explore/catalogue.hpp"
#include "runner/trial/executor/resources.hpp"

namespace reprobox::explore {

struct Plan {
  Catalogue catalogue;
  Strings topics;          // empty for all
  std::size_t repeat = 1;  // how many runs it may take for a failure to show
  Seconds time{};          // the runner's budget
};

// Those of the catalogue, `own` for the side's own settings, and `versions`.
Strings topics_of(const Catalogue& catalogue);

// Runs the side, explores around it and fills `record.explore`. Each flip gets a record of its own .
void explore(Record& record, Reproduction& own, Resources& resources, const Plan& plan);

}  // namespace reprobox::explore

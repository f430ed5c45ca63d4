// From a record whose own side has been run to its causes and a fix.
#pragma once

#include "runner/diagnose/bisect/reproduction.hpp"
#include "runner/diagnose/refine/narrowing.hpp"
#include "runner/trial/executor/resources.hpp"

namespace reprobox {

struct SearchChoices {
  NarrowingChoices narrowing;
  std::optional<std::size_t> confirm;  // how many more runs an answer gets; by default what fits in two seconds
  bool by_rate = false;
  bool runs_all_tests = false;  // in every trial, however slow the suite is
  bool always_explains = false;
  bool runs_here = true;  // trials run on this machine, so they can be given files from its store
};

// Fills `record.bisect`, and saves every trial as it ends. The record's lock holds both sides. `earlier` is a stopped
// search of the same two sides to go on from, or null.
void bisect(Record& record, const Reproduction& own, Resources& resources, const SearchChoices& choices,
            const Bisection* earlier = nullptr);

}  // namespace reprobox

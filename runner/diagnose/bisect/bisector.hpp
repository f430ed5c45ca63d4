// From a record whose own side has been run to its causes and a fix.
#pragma once

#include "images/build/builder.hpp"
#include "runner/diagnose/bisect/reproduction.hpp"
#include "runner/formats/record/record_shelf.hpp"

namespace reprobox {

struct BisectOptions {
  bool walks_versions = true;
  bool always_explains = false;
  const Bisection* earlier = nullptr;  // a stopped search of the same two sides, to go on from
};

// Fills `record.bisect`, and keeps every trial on the shelf as it ends. The record's lock holds both sides.
void bisect(Record& record, const Reproduction& own, Examiner& examiner, images::Builder& builder, RecordShelf& shelf,
            const BisectOptions& options);

}  // namespace reprobox

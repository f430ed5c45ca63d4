// Drops from both sides of a manifest whatever its failure does not need.
#pragma once

#include "images/build/builder.hpp"
#include "runner/diagnose/bisect/examiner.hpp"
#include "runner/formats/record/record.hpp"

namespace reprobox {

struct Minimized {
  Manifest manifest;
  images::Lock lock;
  Strings dropped;  // delta ids
};

// The examiner has seen the record's failure, and the record's lock holds both sides. The result was seen to fail in
// the same way and, if the good side passed before, its good side to pass still. A spent budget leaves more in it.
Minimized minimize(const Record& record, Examiner& examiner, images::Builder& builder);

}  // namespace reprobox

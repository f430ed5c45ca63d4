// Drops from both sides of a manifest whatever its failure does not need.
#pragma once

#include "images/build/builder.hpp"
#include "runner/model/record.hpp"
#include "runner/trial/judge/judge.hpp"

namespace reprobox {

struct Minimized {
  Manifest manifest;
  images::Lock lock;
  DeltaIds dropped;
};

// The judge has seen the record's failure, and the record's lock holds both sides. The result was seen to fail in
// the same way and, if the good side passed before, its good side to pass still. A spent budget leaves more in it.
Minimized minimize(const Record& record, Judge& judge, images::Builder& builder);

}  // namespace reprobox

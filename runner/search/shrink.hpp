// Shrinks a set that showed some effect to a minimal one. The effect is the failure when we look for a cause, and a
// pass when we look for a fix or for what the script needs.
//
// A hit is proof: the set holds all that the effect takes. A miss is only evidence, so a member that was accepted on
// misses is weighed afresh in every round, and any smaller hit replaces the set.
#pragma once

#include "runner/search/round.hpp"

namespace reprobox::search {

struct Sample {
  Set set;
  std::size_t hits = 0;
  std::size_t misses = 0;
  bool unresolved = false;  // it missed by being unresolved, which says nothing sure about its subsets
};

enum class Misses {
  certain,  // one is enough
  trusted,  // one is enough while the effect keeps coming back
  doubted,  // the effect shows only in some runs
};

struct Shrinking {
  const DeltaGraph& graph;
  Set kept;                     // part of every trial
  Set from;                     // has hit, and none of its subsets has
  std::vector<Sample> samples;  // each holds `kept`
  Misses misses = Misses::certain;
  std::vector<Set> barred;  // these and their subsets are of no use, and are not run
  std::size_t width = 1;
};

// Empty once `from` is minimal: it was run without each of its roots, and missed.
Round shrink(const Shrinking& shrinking);

}  // namespace reprobox::search

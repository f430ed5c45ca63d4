// Finds the members of a minimal set from the last to the first.
//
// The candidates stand in a row, likeliest first. With the members found so far applied, it looks for the shortest
// prefix of that row that still hits. The last delta of that prefix is the next member, and the deltas before it are
// the next row. Each length of prefix has a weight: its prior, lowered by every miss of a prefix at least as long. A
// round tries the lengths that split the total weight evenly, which is a binary search where all weights are equal.
#pragma once

#include "runner/search/shrink.hpp"

namespace reprobox::search {

class PrefixSearch {
 public:
  explicit PrefixSearch(const Shrinking& shrinking);

  bool done() const { return candidates_.empty(); }

  // Empty if the last candidate is a member: for certain or, with doubted misses, with a chance of at least `sure`.
  Round next_round(double sure) const;
  void accept_last();

 private:
  // A trial that held all that is held, lacked some candidate, and missed.
  struct PartialMiss {
    const Sample* sample;
    std::size_t first_lacking;
  };

  // One entry for each length of prefix, from none to all of the candidates.
  struct Estimate {
    Indices misses;               // the trials that held this prefix and missed
    std::vector<double> weights;  // how likely it is to be the shortest that hits, up to a common factor
  };

  bool doubted() const { return in_.misses == Misses::doubted; }
  double size_odds() const;
  double next_size() const;
  double rate(std::size_t misses) const;
  Estimate estimate() const;
  Estimate estimate_looking_ahead() const;
  std::size_t most_informative_length(const Estimate& estimate) const;
  Indices lengths_to_try(const Estimate& estimate) const;

  const Shrinking& in_;
  Indices members_;
  Set held_;  // `kept`, the members and what they need
  Indices candidates_;
  std::vector<PartialMiss> partial_;
  std::size_t hits_ = 0;  // of the trials that held all of `from`
  std::size_t misses_ = 0;
};

}  // namespace reprobox::search

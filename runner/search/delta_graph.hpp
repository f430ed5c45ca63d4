// The deltas, their priors and which needs which. A mix may be run only if it holds all that its members need.
#pragma once

#include <boost/dynamic_bitset.hpp>

#include "runner/search/search.hpp"

namespace reprobox::search {

using Set = boost::dynamic_bitset<>;

Set to_set(const Mix& mix);
Mix to_mix(const Set& set);
Indices to_indices(const Set& set);

class DeltaGraph {
 public:
  explicit DeltaGraph(const Problem& problem);

  // The same deltas seen from the bad side, where a set holds those that are taken back.
  DeltaGraph reversed() const;

  Set none() const { return Set(weights_.size()); }
  Set all() const { return ~none(); }

  // The delta's share of all priors.
  double weight(std::size_t delta) const { return weights_[delta]; }

  // Likeliest first, and each after those that it needs, so that every prefix may be run.
  Indices ordered(const Set& set) const;

  // `set` with the delta and what it needs, and `set` without the delta and what needs it.
  Set with(Set set, std::size_t delta) const;
  Set without(Set set, std::size_t delta) const;

  // The members outside `kept` that no other member needs.
  Indices roots(const Set& set, const Set& kept) const;

 private:
  void sort();

  std::vector<double> weights_;
  std::vector<Indices> needs_;
  std::vector<Indices> needed_by_;
  Indices order_;
};

}  // namespace reprobox::search

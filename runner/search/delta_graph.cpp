#include "runner/search/delta_graph.hpp"

#include <algorithm>
#include <numeric>

namespace reprobox::search {
namespace {

// Gives `value` to the delta and to all that it reaches. One that has the value already ends the walk there.
Set spread(Set set, std::size_t delta, const std::vector<Indices>& edges, bool value) {
  Indices pending{delta};
  while (!pending.empty()) {
    const std::size_t next = pending.back();
    pending.pop_back();
    if (set.test_set(next, value) != value) pending.insert(pending.end(), edges[next].begin(), edges[next].end());
  }
  return set;
}

}  // namespace

Set to_set(const Mix& mix) {
  Set set(mix.size());
  for (std::size_t delta = 0; delta < mix.size(); ++delta) set.set(delta, mix[delta]);
  return set;
}

Mix to_mix(const Set& set) {
  Mix mix(set.size());
  for (const std::size_t delta : to_indices(set)) mix[delta] = true;
  return mix;
}

Indices to_indices(const Set& set) {
  Indices indices;
  for (std::size_t delta = set.find_first(); delta != Set::npos; delta = set.find_next(delta)) indices.push_back(delta);
  return indices;
}

DeltaGraph::DeltaGraph(const Problem& problem)
    : weights_(problem.priors), needs_(problem.needs), needed_by_(weights_.size()) {
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  for (double& weight : weights_) weight /= total;
  needs_.resize(weights_.size());
  for (std::size_t delta = 0; delta < needs_.size(); ++delta) {
    for (const std::size_t needed : needs_[delta]) needed_by_[needed].push_back(delta);
  }
  sort();
}

DeltaGraph DeltaGraph::reversed() const {
  DeltaGraph graph = *this;
  graph.needs_.swap(graph.needed_by_);
  graph.sort();
  return graph;
}

void DeltaGraph::sort() {
  Indices pending = to_indices(all());
  std::stable_sort(pending.begin(), pending.end(), [&](auto a, auto b) { return weights_[a] > weights_[b]; });
  std::reverse(pending.begin(), pending.end());
  // Depth first: a delta stays on the stack while those that it needs are placed.
  Set opened = none();
  Set placed = none();
  order_.clear();
  while (!pending.empty()) {
    const std::size_t delta = pending.back();
    if (!opened.test_set(delta)) {
      pending.insert(pending.end(), needs_[delta].begin(), needs_[delta].end());
      continue;
    }
    pending.pop_back();
    if (!placed.test_set(delta)) order_.push_back(delta);
  }
}

Indices DeltaGraph::ordered(const Set& set) const {
  Indices members;
  std::copy_if(order_.begin(), order_.end(), std::back_inserter(members), [&](auto delta) { return set.test(delta); });
  return members;
}

Set DeltaGraph::with(Set set, std::size_t delta) const { return spread(std::move(set), delta, needs_, true); }

Set DeltaGraph::without(Set set, std::size_t delta) const { return spread(std::move(set), delta, needed_by_, false); }

Indices DeltaGraph::roots(const Set& set, const Set& kept) const {
  Set roots = set - kept;
  for (const std::size_t delta : to_indices(set)) {
    for (const std::size_t needed : needs_[delta]) roots.reset(needed);
  }
  return to_indices(roots);
}

Mix applied(const Problem& problem, const Indices& deltas) {
  const DeltaGraph graph(problem);
  Set set = graph.none();
  for (const std::size_t delta : deltas) set = graph.with(std::move(set), delta);
  return to_mix(set);
}

Mix taken_back(const Problem& problem, const Indices& deltas) {
  const DeltaGraph graph(problem);
  Set set = graph.all();
  for (const std::size_t delta : deltas) set = graph.without(std::move(set), delta);
  return to_mix(set);
}

}  // namespace reprobox::search

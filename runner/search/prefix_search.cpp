#include "runner/search/prefix_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reprobox::search {
namespace {

// The prior of a set with no member, on the scale where all larger sets together have odds / (1 - odds).
constexpr double no_member_prior = 0.4;

double sum_of(const std::vector<double>& weights) { return std::accumulate(weights.begin(), weights.end(), 0.0); }

double entropy(double chance) {
  return chance <= 0 || chance >= 1 ? 0 : -chance * std::log(chance) - (1 - chance) * std::log(1 - chance);
}

}  // namespace

PrefixSearch::PrefixSearch(const Shrinking& shrinking)
    : in_(shrinking), held_(in_.kept), candidates_(in_.graph.ordered(in_.from - in_.kept)) {
  for (const Sample& sample : in_.samples) {
    if (in_.from.is_subset_of(sample.set)) {
      hits_ += sample.hits;
      misses_ += sample.misses;
    } else if (sample.hits == 0) {
      const auto lacks = [&](std::size_t delta) { return !sample.set.test(delta); };
      partial_.push_back({&sample, *std::find_if(candidates_.begin(), candidates_.end(), lacks)});
    }
  }
}

void PrefixSearch::accept_last() {
  members_.push_back(candidates_.back());
  held_ = in_.graph.with(held_, members_.back());
  std::erase_if(candidates_, [&](std::size_t delta) { return held_.test(delta); });
  std::erase_if(partial_, [&](const PartialMiss& miss) { return !held_.is_subset_of(miss.sample->set); });
}

// Before any trial, a set with one more member is this much less likely. Lucky misses make a set look larger than it
// is, so we lean the other way when they are doubted.
double PrefixSearch::size_odds() const { return doubted() ? 0.25 : 0.45; }

// Capped, so that the priors below stay in range.
double PrefixSearch::next_size() const { return static_cast<double>(std::min<std::size_t>(members_.size(), 8) + 1); }

// The chance that the next run hits, if those that held the whole set had so many misses. Its prior is Beta(1, 2).
double PrefixSearch::rate(std::size_t misses) const {
  return doubted() ? static_cast<double>(hits_ + 1) / static_cast<double>(hits_ + misses + 3) : 1;
}

PrefixSearch::Estimate PrefixSearch::estimate() const {
  // Summed over all sizes, the sets that add to j members only deltas of total weight x have the prior
  // (1 - odds x)^-(j + 1). A delta's own prior is the slope of that sum times its weight.
  Estimate estimate{Indices(candidates_.size() + 1, misses_), {members_.empty() ? no_member_prior : 1}};
  double before = 0;
  for (const std::size_t delta : candidates_) {
    const double weight = in_.graph.weight(delta);
    const double slope =
        size_odds() * next_size() * std::pow(1 - size_odds() * (before + weight / 2), -next_size() - 1);
    estimate.weights.push_back(slope * weight);
    before += weight;
  }

  // Every hit held all candidates, so only misses tell the lengths apart: each counts against those that it held.
  Indices by_first_lacking(held_.size());
  for (const PartialMiss& miss : partial_) by_first_lacking[miss.first_lacking] += miss.sample->misses;
  double likelihood = 1;
  std::size_t misses = misses_;
  for (std::size_t length = candidates_.size(); length-- > 0;) {
    estimate.misses[length] = misses + by_first_lacking[candidates_[length]];
    for (; misses < estimate.misses[length]; ++misses) likelihood *= 1 - rate(misses);
    estimate.weights[length] *= likelihood;
  }
  return estimate;
}

// The last candidate is a member only together with some shorter prefix. As those miss, it grows less likely too.
PrefixSearch::Estimate PrefixSearch::estimate_looking_ahead() const {
  PrefixSearch next = *this;
  next.accept_last();
  Estimate own = estimate();
  own.weights.back() =
      in_.graph.weight(candidates_.back()) * size_odds() * next_size() * sum_of(next.estimate().weights);
  return own;
}

// The trial with the most mutual information. That may be the whole set again, while its rate is what we least know.
std::size_t PrefixSearch::most_informative_length(const Estimate& estimate) const {
  const double total = sum_of(estimate.weights);
  std::vector<double> information;
  double hit = 0;
  double noise = 0;
  for (std::size_t length = 0; length < estimate.weights.size(); ++length) {
    hit += estimate.weights[length] / total * rate(estimate.misses[length]);
    noise += estimate.weights[length] / total * entropy(rate(estimate.misses[length]));
    information.push_back(entropy(hit) - noise);
  }
  return std::max_element(information.begin(), information.end()) - information.begin();
}

Indices PrefixSearch::lengths_to_try(const Estimate& estimate) const {
  // A flaky effect looks like a set with many members. Before we look for more, the set must have hit often enough.
  const bool hit_enough = hits_ >= 3 * std::min<std::size_t>(members_.size(), 3);
  Indices lengths;
  if (doubted()) lengths.push_back(most_informative_length(estimate));
  if (in_.misses == Misses::trusted && estimate.weights.front() == 0 && !hit_enough)
    lengths.push_back(candidates_.size());
  for (const std::size_t length : split_points(estimate.weights, in_.width - lengths.size(), doubted()))
    lengths.push_back(length);
  return lengths;
}

Round PrefixSearch::next_round(double sure) const {
  const Estimate now = doubted() ? estimate_looking_ahead() : estimate();
  const std::vector<double>& weights = now.weights;
  const double shorter = std::accumulate(weights.begin(), weights.end() - 1, 0.0);
  if (shorter <= (doubted() ? (1 - sure) * sum_of(weights) : 0)) return {};

  Round round{.suspects = members_, .rounds_left = rounds_to_find(weights, in_.width, rate(misses_))};
  for (const std::size_t length : lengths_to_try(now)) {
    Set set = held_;
    for (std::size_t place = 0; place < length; ++place) set.set(candidates_[place]);
    // If the members hit on their own, this is the trial that the answer rests on.
    round.trials.push_back({set, length == 0});
  }
  Indices places(candidates_.size());
  std::iota(places.begin(), places.end(), 0);
  std::stable_sort(places.begin(), places.end(), [&](auto a, auto b) { return weights[a + 1] > weights[b + 1]; });
  for (const std::size_t place : places) round.suspects.push_back(candidates_[place]);
  round.open =
      members_.size() + std::count_if(weights.begin() + 1, weights.end(), [](double weight) { return weight > 0; });
  return round;
}

}  // namespace reprobox::search

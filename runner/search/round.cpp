#include "runner/search/round.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace reprobox::search {

bool run_round(const Round& round, const Problem& problem, const Oracle& oracle, History& history) {
  std::vector<Probe> probes;
  for (const Round::Trial& trial : round.trials) {
    if (probes.empty() || probes.size() < problem.width) probes.push_back({to_mix(trial.mix), trial.confirms});
  }
  const Progress progress{round.open > 0 ? round.open : round.suspects.size(), std::max(round.rounds_left, 1.0)};
  const std::vector<Verdict> verdicts = oracle(probes, progress);
  for (std::size_t i = 0; i < std::min(verdicts.size(), probes.size()); ++i) {
    history.add(round.trials[i].mix, verdicts[i], !probes[i].confirms);
  }
  return verdicts.size() >= probes.size();
}

double flaky_share(double share) { return std::pow(share, 1.3); }

Indices split_points(const std::vector<double>& weights, std::size_t width, bool flaky) {
  Indices places;
  std::vector<double> sums;
  double total = 0;
  for (std::size_t place = 0; place < weights.size(); ++place) {
    total += weights[place];
    if (weights[place] == 0 || place + 1 == weights.size()) continue;
    places.push_back(place);
    sums.push_back(total);
  }
  if (places.empty() || (!flaky && places.size() <= width)) return places;

  Indices picked;
  std::size_t nearest = 0;
  for (std::size_t cut = 1; cut <= width; ++cut) {
    const double share = static_cast<double>(cut) / static_cast<double>(width + 1);
    const double target = total * (flaky ? flaky_share(share) : share);
    while (nearest + 1 < sums.size() && sums[nearest] + sums[nearest + 1] < 2 * target) ++nearest;
    if (flaky || picked.empty() || picked.back() != places[nearest]) picked.push_back(places[nearest]);
  }
  return picked;
}

double rounds_to_find(const std::vector<double>& weights, std::size_t width, double rate) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double bits = 0;
  for (const double weight : weights) {
    if (weight > 0) bits -= weight / total * std::log2(weight / total);
  }
  // A trial of a rare failure yields about half a bit for each failure that is to be expected.
  const double informative = static_cast<double>(width) * rate / (2 - rate);
  return bits / std::min(informative, std::log2(1 + std::max(informative, 1.0)));
}

std::size_t draw(std::size_t trial, std::size_t choices) {
  // The standard fixes this engine's output, so a search may be resumed by another build.
  return std::mt19937_64(trial)() % choices;
}

}  // namespace reprobox::search

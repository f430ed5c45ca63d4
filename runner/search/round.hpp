// What a stage of the search wants to have run next.
#pragma once

#include "runner/search/history.hpp"

namespace reprobox::search {

// A stage that is done returns an empty round.
struct Round {
  struct Trial {
    Set mix;
    bool confirms;
  };

  std::vector<Trial> trials;
  // The deltas that are not ruled out, likeliest first, and how many of them this stage still chooses among.
  Indices suspects;
  std::size_t open = 0;
  double rounds_left = 0;

  bool empty() const { return trials.empty(); }
};

// Runs as much of the round as the width allows, and adds it to the history. False if the oracle stopped the search.
bool run_round(const Round& round, const Problem& problem, const Oracle& oracle, History& history);

// Where a failure shows only in some runs, it says more than a pass does, and most when it is least expected. So the
// best place to split a range lies at this share of its weight, a little below the even `share`.
double flaky_share(double share);

// Picks up to `width` places that cut `weights` into parts of about the same sum, never the last place. Where a
// failure shows only in some runs, a place may be picked again.
Indices split_points(const std::vector<double>& weights, std::size_t width, bool flaky);

// About how many rounds it takes to find the one true place, given the share of runs in which the failure shows.
double rounds_to_find(const std::vector<double>& weights, std::size_t width, double rate);

// Which of `choices` the trial with this number takes. It is the same in every search, but has no rhythm that a
// failure's could match.
std::size_t draw(std::size_t trial, std::size_t choices);

}  // namespace reprobox::search

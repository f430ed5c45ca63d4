// Finds the first bad position in a row of releases, commits, numbers or moments. Pure, like the search for causes.
#pragma once

#include "runner/search/search.hpp"

namespace reprobox::search {

// A position may fail less reliably than the last. One that fails 70% of its runs passes this many once in 120 times.
constexpr std::size_t runs_of_last_good = 4;

struct PositionTrial {
  std::size_t position;
  Verdict verdict;
};

struct OrderedProblem {
  // At least 2, and as many as 2^63. Position 0 is known to be good and the last to be bad, so a downgrade or a limit
  // that fails when it is low is numbered in falling order.
  std::size_t positions = 2;
  // The share of the last position's runs that failed so far, above zero.
  double rate = 1;
  // Trials of a search that was stopped, oldest first.
  std::vector<PositionTrial> known;
  std::size_t width = 1;
  // Once this many trials in one stretch of positions were all unresolved, only the edges of that stretch are looked
  // for.
  std::size_t most_skipped = 32;
  // The positions that are likelier than others to be the first bad one, in rising order, such as major releases.
  Indices likely;
};

struct Boundary {
  std::size_t last_good = 0;
  std::size_t first_bad = 0;
  // The oracle stopped the search, or a flaky failure no longer shows. The range is true, but could be narrower.
  bool stopped = false;
  // The positions between the two that were run and were unresolved. Any others between them are not ruled out.
  Indices skipped;
};

// Runs the positions and gives the verdicts in order. Giving fewer than were asked for stops the search.
using PositionOracle = std::function<std::vector<Verdict>(std::span<const std::size_t>)>;

Boundary find_boundary(const OrderedProblem& problem, const PositionOracle& oracle);

}  // namespace reprobox::search

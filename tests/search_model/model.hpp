// A made-up script for the search to work on, shared by its tests and its benchmark. It starts no process.
#pragma once

#include <random>

#include "runner/search/search.hpp"

namespace reprobox::search::model {

using Random = std::mt19937_64;
using Script = std::function<Verdict(const Mix&)>;

Problem even_problem(std::size_t deltas, std::size_t width = 1);

bool holds(const Mix& mix, const Indices& deltas);
bool holds_a_cause(const Mix& mix, const std::vector<Indices>& causes);
bool chance(Random& random, double probability);

// Disjoint causes of these sizes, sorted as the search sorts them.
std::vector<Indices> pick_causes(Random& random, std::size_t deltas, const Indices& sizes);

// Fails whenever the mix holds one of the causes.
Script failing_on(std::vector<Indices> causes);

// Fails in the share `high` of its runs if the mix holds one of the causes, and else in the share `low`.
Script at_rates(Random& random, double low, double high, std::vector<Indices> causes);

// A file of blocks with `size` lines each, which fails with the line `cause`. A block's first and last line are
// brackets: a mix is unresolved if it has one of the block's lines and lacks a bracket.
Script in_blocks(std::size_t size, std::size_t cause);

// Answers probes from a script, and keeps the trials as a record would.
struct Runner {
  Script script;
  std::size_t budget = 1'000'000;
  std::vector<Observation> trials;
  std::size_t rounds = 0;

  Oracle oracle();
  bool saw(const Mix& mix, Verdict verdict) const;
};

enum class Grade { right, gave_up, wrong };

// Right means exactly these causes, each seen to fail alone, and a fix of one member each that was seen to pass.
// Where there is no cause, it means `baseline_fails`, or `inconclusive` by rate.
Grade grade(const Problem& problem, const Runner& runner, const Result& result, const std::vector<Indices>& causes);

}  // namespace reprobox::search::model

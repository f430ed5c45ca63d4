// One run, reduced to what can be compared.
#pragma once

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include "runner/trial/failure/evidence.hpp"
#include "runner/trial/failure/report.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox::failures {

struct Symptoms {
  Ending ending;
  std::vector<Clue> lines;  // the last lines of each stream and the gravest before them, each once
  std::vector<Clue> tests;
  std::set<std::uint32_t> hashes;    // of every line and test
  std::set<std::uint32_t> outlines;  // of every line
};

Ending ending_of(const sandbox::Outcome& outcome, Phase phase);
Symptoms symptoms_of(const sandbox::Outcome& outcome, Phase phase);

// Whether the program had no chance to say why it ended, or did not know that it failed: a time-out, any signal but an
// abort, or a wrong result with status 0.
bool ends_unannounced(const Ending& ending);

Clue clue_of(const Report& report);
Clue clue_of(const TestReport& test);

// Records keep these, so they are the same on every machine and in every release.
std::uint32_t hash_of(const Clue& clue);
std::uint32_t outline_hash_of(const Clue& clue);

}  // namespace reprobox::failures

// The differences between two watched runs, each with a weight that says how well it may explain a failure.
#pragma once

#include <string>
#include <vector>

#include "runner/trial/evidence/mechanism.hpp"
#include "sandbox/base/files.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox::evidence {

// A finding starts at the weight of its kind and gains from each tie to the failure itself.
namespace weight {
constexpr int worth_saying = 30;
constexpr int hint = 20;      // says nothing alone
constexpr int addition = 35;  // something more or less was loaded
constexpr int exchange = 55;  // one thing stands in for another
constexpr int loss = 70;      // the good side had what the bad side asked for in vain

constexpr int slight_tie = 10;
constexpr int tie = 25;
constexpr int in_backtrace = 40;
}  // namespace weight

struct Finding {
  std::string sentence;
  std::string subject;  // a file's name; only the best finding about each is told
  int weight = 0;
  int ties = 0;
  std::optional<Experiment> experiment;
};

using Findings = std::vector<Finding>;

// Both have an activity.
struct Comparison {
  const sandbox::Activity& good;
  const sandbox::Activity& bad;
  const sandbox::Outcome& failure;

  // For a module among the innermost frames, or a name in the last lines of stderr.
  int ties_of(const std::string& path) const;
};

Findings rebound_symbols(const Comparison& runs);
Findings exchanged_libraries(const Comparison& runs);
Findings added_libraries(const Comparison& runs);
Findings dropped_libraries(const Comparison& runs);
Findings reordered_libraries(const Comparison& runs);

Findings missing_files(const Comparison& runs);
Findings refused_files(const Comparison& runs);
Findings exchanged_files(const Comparison& runs);
Findings added_files(const Comparison& runs);

}  // namespace reprobox::evidence

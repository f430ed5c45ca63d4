// How a run ended, where its outcome alone does not tell.
#pragma once

#include "runner/model/record.hpp"

namespace reprobox {

inline bool is_slowdown(const std::optional<Failure>& failure) { return failure && failure->is_slowdown; }

// "slow" for a slowdown, and otherwise as for the outcome alone.
inline std::string outcome_words(const sandbox::Outcome& outcome, const std::optional<Failure>& failure) {
  return is_slowdown(failure) ? "slow" : outcome_words(outcome);
}

}  // namespace reprobox

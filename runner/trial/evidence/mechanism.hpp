// How a cause leads to the failure, as far as files and libraries show it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sandbox/base/text.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox::evidence {

// A trial that would show whether a file matters: one side without it.
struct Experiment {
  std::string removed;
  bool on_good_side = false;
};

// What it takes for a sentence to be told.
struct Support {
  // The cause changes many files, so one that no experiment tests must be in the backtrace or named by the error.
  bool needs_ties = false;
  // Whether the experiment bears the sentence out. Nothing if it cannot be run.
  std::function<std::optional<bool>(const Experiment&)> run;
};

// Compares two runs under Watch::activity: the good side, and the good side plus the cause. At most three sentences,
// the best first, in lower case and without a full stop; none when no difference stands out or a run has no activity.
// They hold a stranger's text.
Strings explain(const sandbox::Outcome& good, const sandbox::Outcome& bad, const Support& support);

}  // namespace reprobox::evidence

// What `explore` found.
#pragma once

#include <string>
#include <vector>

#include "runner/model/bisection.hpp"

namespace reprobox {

// From a side that passes we seek the failure, and from one that fails, a pass.
enum class Goal { failure, pass };

struct FlipEvidence {
  Strings changes;      // by name
  std::string outcome;  // of the changed side, in words
  std::string detail;   // its backtrace or its error
  Tally changed;        // the confirming runs, in which the two sides took turns
  Tally unchanged;
  std::string record;  // has the failing side as its own and the passing side as its baseline
};

struct Untried {
  std::string change;
  std::string reason;
};

// A change under which a flaky failure showed in every run.
struct Trigger {
  Deltas change;  // `bad` is the value that was run
  Tally changed;
  Tally unchanged;
};

struct Exploration {
  Status status = Status::inconclusive;
  std::string reason;  // why nothing was found
  Goal seeks = Goal::failure;
  std::size_t trials = 0;
  std::vector<Deltas> flips;           // crashes first; `good` is the passing value
  std::vector<FlipEvidence> evidence;  // in step with `flips`
  std::vector<Trigger> triggers;
  Strings no_effect;
  Strings other_effect;  // made it fail in a way that was not sought
  std::vector<Untried> not_tried;
};

}  // namespace reprobox

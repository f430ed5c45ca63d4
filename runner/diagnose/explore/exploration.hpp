// What `explore` found, as a record keeps it and as a person reads it.
#pragma once

#include "runner/output/terminal/summary.hpp"

namespace reprobox::explore {

struct Evidence {
  Strings changes;      // by name
  std::string outcome;  // of the changed side, in words
  std::string detail;   // its backtrace, or the last line of its stderr
  Tally changed;        // the confirming runs, in which the two sides took turns
  Tally unchanged;
  std::string record;  // has the failing side as its own and the passing side as its baseline
};

struct Untried {
  std::string change;
  std::string reason;
};

struct Exploration {
  std::string status;  // found, not_reproduced or inconclusive
  std::string reason;  // why nothing was found
  std::string seeks;   // failure or pass
  std::size_t trials = 0;
  std::vector<Deltas> flips;       // crashes first; `good` is the passing value
  std::vector<Evidence> evidence;  // in step with `flips`
  Strings no_effect;
  Strings other_effect;  // made it fail in a way that was not sought
  std::vector<Untried> not_tried;
};

REPROBOX_DECLARE_JSON(Exploration);

// Empty unless the record explored. Damage is an input fault.
Exploration exploration_of(const Record& record);

// A flip of a record, in words: "LD_PRELOAD=libjemalloc.so.2".
Strings flip_lines(const Deltas& flip, bool towards_pass);

// Empty unless the record explored.
Sections exploration_sections(const Record& record);

}  // namespace reprobox::explore

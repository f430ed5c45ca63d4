// A record as a person reads it: the answer first, then the evidence.
#pragma once

#include <string>
#include <vector>

#include "runner/model/record.hpp"

namespace reprobox {

// Lines are printable. One with no label and no lines is a gap.
struct Section {
  std::string label;  // Crash, Cause, Ruled out, Fix
  Strings lines;
  bool is_answer = false;  // a cause or the fix
};

using Sections = std::vector<Section>;

// What happened to the source's own side.
Sections outcome_sections(const Record& record);
// What the search found, or why it found nothing. Empty if there was none.
Sections bisection_sections(const Record& record);
// Of those, the ones that name causes.
Sections cause_sections(const Record& record);
// What `explore` found. Empty unless the record explored.
Sections exploration_sections(const Record& record);
// The deltas that no trial tested, since the host could not apply them.
DeltaIds untested_deltas(const Record& record);
// What the host left out, and where unlike machines ran the trials.
Sections caveat_sections(const Record& record);
// The record's id and what to type next.
Sections closing_sections(const Record& record);

// The lines of output that show the error, each behind a bar.
Strings failure_lines(const Failure& failure);
// "a, b and 5 more"
std::string some_names(const Strings& names, std::size_t most);
// "in 12 of 30 runs (25% to 58%)"
std::string rate_words(Tally tally);

// Labels in a column of their own, in bold if `colour`.
std::string sections_text(const Sections& sections, bool colour = false);

}  // namespace reprobox

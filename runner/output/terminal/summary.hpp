// A record as a person reads it: the answer first, then the evidence.
#pragma once

#include <string>
#include <vector>

#include "runner/formats/record/record.hpp"

namespace reprobox {

// Lines are printable. One with no label and no lines is a gap.
struct Section {
  std::string label;  // Crash, Cause, Ruled out, Fix
  Strings lines;
};

using Sections = std::vector<Section>;

// What happened to the source's own side.
Sections outcome_sections(const Record& record);
// What the search found, or why it found nothing. Empty if there was none.
Sections bisection_sections(const Record& record);
// The ids of the deltas that no trial tested, since the host could not apply them.
Strings unapplied_deltas(const Record& record);
// What the host left out, and where unlike machines ran the trials.
Sections caveat_sections(const Record& record);
// The record's id and what to type next.
Sections closing_sections(const Record& record);

// Labels in a column of their own, in bold if `colour`.
std::string sections_text(const Sections& sections, bool colour = false);

}  // namespace reprobox

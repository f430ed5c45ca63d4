// A record as a person reads it: the answer first, then the evidence.
#pragma once

#include <string>
#include <vector>

#include "runner/model/record.hpp"

namespace reprobox {

// Lines are printable. One with no label and no lines is a gap.
struct Section {
  // A `change` is a setting that `explore` found, followed by what it does.
  enum class Topic { other, pass, failure, cause, further_cause, fix, change };

  std::string label;  // Crash, Cause, Ruled out, Fix
  Strings lines;
  Topic topic = Topic::other;
  std::size_t essence = 0;  // of a cause, how many of its lines name it; the rest are evidence
};

using Sections = std::vector<Section>;

// All that the terminal shows of a record. Its first lines say what failed, why, and what to do.
Sections overview_sections(const Record& record);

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

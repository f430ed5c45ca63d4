// A record for someone who has never heard of reprobox. Strangers' text in it stays text.
#pragma once

#include <string>

#include "images/store/store.hpp"
#include "runner/model/record.hpp"
#include "runner/output/terminal/summary.hpp"

namespace reprobox::report {

// GitHub's limit for a comment. We count bytes, which is stricter.
constexpr std::size_t longest_markdown = 65'536;

constexpr std::string_view mechanism_intro = "What the script does differently once the cause is applied:";

// Something long that a reader may unfold.
struct Listing {
  std::string title;
  Strings lines;             // printable
  bool end_matters = false;  // if it must be cut, the last lines stay
};

enum class Role { cause, suspect, needed, cleared, untested };

// One difference between the sides.
struct Difference {
  Delta delta;
  Role role;
};

// How often one mix failed.
struct NamedRate {
  std::string name;
  Tally tally;
  bool has_cause = false;
};

// What both forms of a report say. All text but the deltas' is printable.
struct Contents {
  std::string title;
  std::string name;    // the manifest's
  std::string method;  // how this is known
  Sections answer;     // outcome, causes, fix and caveats
  Strings backtrace;
  Strings python_stack;
  Strings memcheck;
  Strings mechanism;
  Strings change;  // the lines and hunks that the causes were narrowed to, as a diff
  Strings last_output;
  std::string replay_intro;
  Strings replay;  // shell commands
  Strings held_equal;
  std::vector<Difference> differences;  // in the order of the search's mixes
  std::vector<Listing> listings;
  std::vector<LoggedTrial> trials;
  Deltas boundaries;             // those of the causes that were narrowed to a last good and a first bad value
  std::vector<NamedRate> rates;  // only where results varied
  Strings notes;                 // what was hidden, and who made this when
};

struct Origin {
  std::string bundle_name;  // if the record came from a bundle, or goes into one
  Strings hidden;           // Redactor::hidden()
};

// `record` is for_sharing()'s. One with no id and no outcome stands for a manifest that has not been run.
Contents contents_of(const Record& record, const images::Store& store, const Origin& origin);

// At most longest_markdown bytes, whatever the contents.
std::string markdown(const Contents& contents);
// The same, and what a bundle holds.
std::string bundle_readme(const Contents& contents);
// One page, with no script and nothing to fetch.
std::string html(const Contents& contents);

}  // namespace reprobox::report

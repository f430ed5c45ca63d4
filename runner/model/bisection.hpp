// A search for causes: what it found, and every trial that it ran.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runner/model/delta.hpp"
#include "runner/model/failure.hpp"
#include "runner/model/stage.hpp"
#include "runner/search/search.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox {

using search::Status;
using search::Verdict;

struct Tally {
  std::size_t runs = 0;
  std::size_t failures = 0;
};

// A logged trial names no more of its failing tests than this.
constexpr std::size_t most_logged_tests = 200;

// One trial of a search, or a mix that could not be built.
struct LoggedTrial {
  Stage stage;
  std::string mix;  // as its stage spells it
  Verdict verdict = Verdict::unresolved;
  std::string outcome;  // in words: "SIGABRT", "exit 1"
  Seconds seconds{};
  bool cut_short = false;  // taken for a hang before the full timeout
  std::string node;        // a key of Record::nodes, if it ran elsewhere
  bool ran = true;         // false where its packages cannot be installed together
  std::optional<Failure> failure;
  bool other_stdout = false;  // it passed, but did not print what the good side prints
  bool only_failing_tests = false;
};

// A failure that shows only once the causes of the first are taken back.
struct FurtherFailure {
  Failure failure;
  Deltas cause;
};

// A way to make the script pass that may only hide the fault.
struct Masking {
  enum class Sign { other_stdout, debug_allocator };
  DeltaId id;
  Sign sign = Sign::other_stdout;
};

// Only in records of the first release, which kept such a cause among the others.
struct DifferentCrash {
  std::size_t cause = 0;  // an index into Bisection::causes
  std::vector<sandbox::Frame> frames;
};

struct Bisection {
  Status status = Status::inconclusive;
  std::string reason;    // for any other status than found
  bool stopped = false;  // by a budget, Ctrl-C or a kill; bisecting the record goes on
  bool flaky = false;
  bool by_rate = false;    // a cause makes the script fail more often, and the good side may fail too
  std::size_t trials = 0;  // of this command alone
  std::size_t unresolved = 0;

  Deltas deltas;  // every difference
  std::vector<Deltas> causes;
  std::vector<Strings> cause_tests;  // for each cause, the tests that it makes fail
  std::vector<DifferentCrash> different_crashes;
  std::vector<FurtherFailure> further;
  std::vector<FailureGroup> other_failures;  // the unresolved trials, by their error
  std::optional<Failure> good_failure;       // how the good side failed, if it did

  DeltaIds fix;
  Environment fix_values;  // what each id of the fix was set to in the run that passed
  std::vector<FixStep> fix_steps;
  std::string fix_caveat;  // why the fix may not work as a user would apply it
  std::vector<Masking> masking;

  DeltaIds kept;            // deltas that the script needs
  DeltaIds suspects;        // not ruled out, if inconclusive
  DeltaIds untested;        // this host could not apply them
  Strings ruled_out_items;  // of narrowed lists
  Strings mechanism;        // best first

  Tally bad_side;
  Tally good_side;
  std::vector<Tally> cause_runs;
  Tally fix_runs;

  std::vector<LoggedTrial> log;
  Json reference;  // what the judge had learnt, which only it reads
};

// Whether it is a file within a folder that a cause names whole.
bool lies_in_a_cause(const Bisection& search, const DeltaId& id);

// "found", "not_reproduced"
std::string status_name(Status status);
// A digit for each member: "0110".
std::string mix_text(const search::Mix& mix);
search::Mix mix_of_text(std::string_view text);

}  // namespace reprobox

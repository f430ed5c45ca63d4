// What one command ran and what happened. As JSON it is also what --json prints.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "images/pins/pins.hpp"
#include "runner/formats/manifest/manifest.hpp"
#include "runner/formats/record/host_facts.hpp"
#include "runner/model/delta.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox {

constexpr int record_format = 1;

struct Tally {
  std::size_t runs = 0;
  std::size_t failures = 0;
};

// One trial of a search, or a mix that could not be built.
struct LoggedTrial {
  // Empty in the search over the deltas; else the stage inside one of them, such as "items env:PATH".
  std::string stage;
  std::string mix;      // a 0 or 1 for each delta, or for each item of the stage; or a version
  std::string verdict;  // pass, fail or unresolved
  std::string outcome;  // in words: "SIGABRT", "exit 1"
  Seconds seconds{};
  bool cut_short = false;  // taken for a hang before the full timeout
  std::string node;        // a key of Record::nodes, if it ran elsewhere
};

struct DifferentCrash {
  std::size_t cause = 0;  // an index into Bisection::causes
  std::vector<sandbox::Frame> frames;
};

struct Bisection {
  std::string status;    // found, not_reproduced, baseline_fails, no_difference or inconclusive
  std::string reason;    // for any other status than found
  bool stopped = false;  // by a budget, Ctrl-C or a kill; bisecting the record goes on
  bool flaky = false;
  std::size_t trials = 0;  // of this command alone
  std::size_t unresolved = 0;

  Deltas deltas;  // every difference
  std::vector<Deltas> causes;
  std::vector<DifferentCrash> different_crashes;
  Strings fix;
  std::map<std::string, Json> fix_values;  // what each id of the fix was set to in the run that passed
  Strings kept;                            // deltas that the script needs
  Strings suspects;                        // not ruled out, if inconclusive
  Strings ruled_out_items;                 // of narrowed lists
  Strings mechanism;                       // best first

  Tally bad_side;
  Tally good_side;
  std::vector<Tally> cause_runs;
  Tally fix_runs;
  std::vector<LoggedTrial> log;
  Json lessons;  // what was learnt of the failure; runner/diagnose/bisect reads and writes it
};

struct Replay {
  std::string of;  // a record's id
  bool matches = false;
  std::string recorded;  // its outcome in words
  Strings host_differences;
};

struct Record {
  std::string id;
  std::string created;  // 2026-01-31T12:00:00Z
  std::string version;  // of reprobox
  std::string command;  // run, bisect or explore
  Seconds seconds{};
  bool unconfined = false;  // ran outside any sandbox, in the manifest's folder

  Manifest manifest;
  std::optional<images::Lock> lock;
  HostFacts host;
  std::map<std::string, HostFacts> nodes;  // other machines that ran trials

  std::optional<sandbox::Outcome> outcome;  // of the manifest's own side: its first failing trial, if any
  std::optional<bool> as_expected;          // whether that failure is the one in `expect`
  std::optional<Tally> repeat;
  std::optional<Replay> replay;
  std::optional<Bisection> bisect;
  Json explore;  // null unless it explored; runner/diagnose/explore reads and writes it
};

REPROBOX_DECLARE_JSON(Tally);
REPROBOX_DECLARE_JSON(LoggedTrial);

// A new id, with the time and this host's facts.
Record start_record(std::string command, Manifest manifest);

// Leaves out the manifest's folder, which is a path of this machine.
Json record_json(const Record& record);
// Anything malformed, or a newer format, is an input fault that names `origin`.
Record read_record(const Json& document, const std::string& origin);

// The hashes of every blob that running it again needs.
Strings blobs_needed(const Record& record);

// "pass", "SIGABRT", "exit 3", "timeout"
std::string outcome_words(const sandbox::Outcome& outcome);

}  // namespace reprobox

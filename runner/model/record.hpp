// What one command ran and what happened. As JSON it is also what --json prints.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "images/pins/pins.hpp"
#include "runner/model/bisection.hpp"
#include "runner/model/exploration.hpp"
#include "runner/model/host_facts.hpp"
#include "runner/model/manifest.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox {

// A replay that differed, run again with one setting that the record's machine may have had.
struct Retry {
  DeltaId id;
  std::string value;
  bool matches = false;
};

struct Replay {
  std::string of;  // a record's id
  bool matches = false;
  std::string recorded;  // its outcome in words
  Strings host_differences;
  std::vector<Retry> retries;
};

struct Record {
  std::string id;
  std::string created;  // 2026-01-31T12:00:00Z
  std::string version;  // of reprobox
  std::string command;  // run, bisect or explore
  Seconds seconds{};
  bool unconfined = false;  // ran on this machine's own files, in the manifest's folder

  Manifest manifest;
  std::optional<images::Lock> lock;
  HostFacts host;
  std::map<std::string, HostFacts> nodes;  // other machines that ran trials

  std::optional<sandbox::Outcome> outcome;  // of the manifest's own side: its first failing trial, if any
  std::optional<Failure> failure;           // what that outcome says of its error
  std::optional<bool> as_expected;          // whether that failure is the one in `expect`
  Strings python_stack;                     // of a native crash in Python, innermost first
  std::optional<Strings> memcheck;          // Valgrind's first error; empty if it saw none
  std::optional<Tally> repeat;
  std::optional<Replay> replay;
  std::optional<Bisection> bisect;
  std::optional<Exploration> explore;
};

// What a command starts from: a manifest, a record or a bundle.
struct Source {
  Manifest manifest;
  std::optional<images::Lock> lock;
  std::optional<Record> record;  // unless it is a manifest
  bool is_ours = false;          // a record from this user's own store, whose verdicts can be believed
  bool unconfined = false;       // to be run on this machine's own files; only a command line can ask for that
};

// The hashes of every blob that running it again needs.
Strings blobs_needed(const Record& record);

// "pass", "SIGABRT", "exit 3", "timeout"
std::string outcome_words(const sandbox::Outcome& outcome);

}  // namespace reprobox

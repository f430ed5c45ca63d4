// What is known about a failure, as plain data that a record keeps.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runner/model/failure.hpp"
#include "sandbox/base/json.hpp"

namespace reprobox {

struct Ending {
  Phase phase = Phase::script;
  bool timed_out = false;
  std::optional<std::string> signal;
  std::optional<int> exit;

  bool operator==(const Ending&) const = default;
};

// Where in the user's own code an error arose. All empty if that is not known.
struct Site {
  std::string file;      // without its folder
  std::string position;  // 12, or 12:5
  std::string code;      // the text of that line

  bool operator==(const Site&) const = default;
};

// How much a line says about a failure, from least to most.
enum class Weight {
  log,         // a log record below the level of a warning, or a runtime's own notice
  warning,     // a line that its program calls a warning
  plain,       // any other line
  complaint,   // it has a word such as "no" or "must"
  alarm,       // it has a word such as "error" or "cannot"
  diagnostic,  // a compiler's error; of several, the first matters most
  error,       // an exception, a panic or the like; of several, the last matters most
};

// A line of output, a whole error or a failing test.
struct Clue {
  std::string text;  // normalised, and with wildcards where runs of the failing side differed
  Weight weight = Weight::plain;
  bool on_stderr = false;
  std::string test;  // the name of the test that failed with this error
  Site site;
  bool steady = true;     // every run of the failing side printed it
  bool harmless = false;  // a passing run printed it

  bool operator==(const Clue&) const = default;
};

// What passing runs printed, as hashes of lines.
struct PassingOutput {
  std::size_t runs = 0;
  std::set<std::uint32_t> ever;    // lines and outlines of lines
  std::set<std::uint32_t> always;  // lines of every run

  bool operator==(const PassingOutput&) const = default;
};

constexpr std::size_t most_known_lines = 600;

struct FailureEvidence {
  std::size_t failing_runs = 0;
  Ending ending;
  std::vector<Clue> lines;  // those of stdout in their order, then those of stderr
  std::vector<Clue> tests;
  std::set<std::uint32_t> failing_output;  // hashes of all lines of the first run, since `lines` has only some
  PassingOutput passing;
  // Hashes of lines that differed from the failing side's in a time, before and after that side has run again.
  std::set<std::uint32_t> open_doubts;
  std::set<std::uint32_t> closed_doubts;

  bool operator==(const FailureEvidence&) const = default;
};

REPROBOX_DECLARE_JSON(FailureEvidence);

}  // namespace reprobox

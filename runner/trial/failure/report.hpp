// An error or a failing test as a reader found it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "runner/trial/failure/evidence.hpp"
#include "runner/trial/failure/lines.hpp"

namespace reprobox::failures {

struct Report {
  std::string type;
  std::string message;
  std::string place;  // the innermost frame, for people
  Site site;          // the innermost frame of the user's own code, for comparing
  Strings causes;     // the errors that led to this one, the deepest last
  Strings excerpt;
  std::string gist;  // compared in place of the type and message, where these vary for one and the same fault
  Weight weight = Weight::error;
  bool is_line = false;  // no reader knew it, and `message` is the whole line
  std::size_t end = 0;   // the line after its last

  // "type: message"
  std::string text() const;
  // Call it for each frame, from the innermost outwards.
  void add_frame(const std::string& file, const std::string& position, const std::string& code = "");
  // Fills the type and the message from "ValueError: too small", or else the message alone.
  void set_text(const std::string& words);
};

struct TestReport {
  std::string name;
  Report error;  // its text ends in "..." if the runner left some of it out
};

using TestReports = std::vector<TestReport>;

}  // namespace reprobox::failures

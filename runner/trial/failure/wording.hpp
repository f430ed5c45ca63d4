// What a line's words say, whoever wrote them.
#pragma once

#include <string>
#include <string_view>

#include "runner/trial/failure/evidence.hpp"

namespace reprobox::failures {

// A rule, a stack frame, or a tool's stock advice.
bool says_nothing(std::string_view line);

// From `log` to `alarm`.
Weight weight_of(std::string_view line);

// It says that something failed and not why: "Build failed", "2 errors", make's last line.
bool is_vague(std::string_view line);

// One line, without what differs between two environments that fail alike and so would never be seen to vary on the
// failing side: the locale's quotation marks, where packages are installed, their versions, and process ids.
std::string normalised(std::string_view text);

// What a line has in common with one that reports another value: "workers=" of "workers=4".
std::string outline_of(const std::string& line, Weight weight);

// Whether it holds a date, a time or a duration, which two quick runs may share although it varies.
bool has_time(std::string_view text);

}  // namespace reprobox::failures

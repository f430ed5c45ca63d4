// Second tries with what no manifest pins unless it says so: the time, and the order in which folders are listed.
#pragma once

#include <optional>
#include <string>

#include "runner/model/record.hpp"
#include "runner/trial/executor/trial_runner.hpp"

namespace reprobox::jobs {

// For a replay that does not match `first`: tries the time of that record and both orders, and notes what came of it.
void retry_replay(Record& record, const Record& first, TrialRunner& runner);

// For a search whose good side fails, although it passed at `time`: a date, a moment, or empty for the side's `as_of`.
// Gives the moment if that side passes with the clock there. If it does not, the record's reason says so.
std::optional<std::string> retry_good_side(Record& record, const std::string& time, TrialRunner& runner);

}  // namespace reprobox::jobs

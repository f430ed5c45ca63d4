// Days of the calendar, in UTC, spelt 2024-10-25.
#pragma once

#include <string>

#include "sandbox/base/files.hpp"

namespace reprobox::project {

bool is_day(const std::string& text);
std::string today();
std::string days_before(const std::string& day, int count);
std::string day_of_time(std::time_t time);
std::string day_of_last_change(const fs::path& file);
// The latest of the timestamps in a log or a lock file. Empty if it has none.
std::string latest_day_in(const std::string& text);

}  // namespace reprobox::project

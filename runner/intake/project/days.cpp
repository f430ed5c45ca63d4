#include "runner/intake/project/days.hpp"

#include <re2/re2.h>
#include <sys/stat.h>

#include <array>
#include <ctime>

#include "sandbox/base/error.hpp"

namespace reprobox::project {
namespace {

std::time_t start_of(const std::string& day) {
  std::tm parts{};
  return ::strptime(day.c_str(), "%Y-%m-%d", &parts) != nullptr ? ::timegm(&parts) : 0;
}

}  // namespace

std::string day_of_time(std::time_t time) {
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F", ::gmtime_r(&time, &parts))};
}

bool is_day(const std::string& text) { return day_of_time(start_of(text)) == text; }

std::string today() { return day_of_time(std::time(nullptr)); }

std::string days_before(const std::string& day, int count) {
  constexpr std::time_t seconds_a_day = 86'400;
  return day_of_time(start_of(day) - count * seconds_a_day);
}

std::string day_of_last_change(const fs::path& file) {
  struct stat status {};
  check(::stat(file.c_str(), &status), "read {}", file.native());
  return day_of_time(status.st_mtime);
}

std::string latest_day_in(const std::string& text) {
  static const RE2 timestamp(R"((20\d\d-\d\d-\d\d)[T ]\d\d:\d\d)");
  std::string latest;
  re2::StringPiece rest(text);
  for (std::string day; RE2::FindAndConsume(&rest, timestamp, &day);) {
    if (day > latest && is_day(day)) latest = day;
  }
  return latest;
}

}  // namespace reprobox::project

#include "sandbox/trace/time_shift.hpp"

#include <algorithm>

namespace reprobox::sandbox {
namespace {

// A time so far away that it cannot be moved stays, since it only ever means "never".
std::int64_t moved_by(std::int64_t time, std::int64_t offset) {
  std::int64_t sum = 0;
  return __builtin_add_overflow(time, offset, &sum) ? time : sum;
}

}  // namespace

std::int64_t TimeShift::shown(std::int64_t real) const { return moved_by(real, shown_start_ - real_start_); }

std::int64_t TimeShift::real(std::int64_t shown) const { return moved_by(shown, real_start_ - shown_start_); }

std::int64_t TimeShift::of_file(std::int64_t real) const {
  constexpr std::int64_t day = 86'400'000'000'000;
  if (kept_.contains(real)) return real;
  if (real >= real_start_) return shown(real);
  const std::int64_t floor = std::max<std::int64_t>(shown_start_ - day, 0);
  if (shown_start_ >= real_start_ || real <= floor) return real;
  const long double share = static_cast<long double>(real - floor) / static_cast<long double>(real_start_ - floor);
  return floor + static_cast<std::int64_t>(share * static_cast<long double>(shown_start_ - floor));
}

void TimeShift::keep(std::int64_t time) {
  constexpr std::size_t most_kept = 4'000'000;  // the tracer's memory is under no limit
  if (kept_.size() < most_kept) kept_.insert(time);
}

}  // namespace reprobox::sandbox

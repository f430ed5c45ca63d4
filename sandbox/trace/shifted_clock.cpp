#include "sandbox/trace/shifted_clock.hpp"

#include <elf.h>
#include <linux/futex.h>
#include <sys/stat.h>
#include <sys/time.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string_view>

#include "sandbox/trace/tracee.hpp"

namespace reprobox::sandbox {
namespace {

constexpr std::int64_t billion = 1'000'000'000;
constexpr std::array wall_clocks{CLOCK_REALTIME, CLOCK_REALTIME_COARSE, CLOCK_REALTIME_ALARM, CLOCK_TAI};

// How a time lies in the command's memory: seconds, and then their fraction in a number of the same size.
struct TimeLayout {
  std::size_t width;      // of each number
  std::int64_t tick = 1;  // nanoseconds in one step of the fraction; 0 where there is none

  std::size_t size() const { return tick == 0 ? width : 2 * width; }
};

// Nothing for what is no time, such as UTIME_NOW, or is too far away to count in nanoseconds.
std::optional<std::int64_t> decode_time(const char* bytes, TimeLayout layout) {
  std::int64_t seconds = 0;
  std::memcpy(&seconds, bytes, layout.width);
  if (layout.width == 4) seconds = static_cast<std::int32_t>(seconds);
  std::uint32_t fraction = 0;  // its upper half may be padding
  if (layout.tick != 0) std::memcpy(&fraction, bytes + layout.width, sizeof fraction);
  if (seconds > 9 * billion || seconds < -9 * billion || fraction * layout.tick >= billion) return std::nullopt;
  return seconds * billion + fraction * layout.tick;
}

void encode_time(std::int64_t time, TimeLayout layout, char* bytes) {
  const std::int64_t seconds = time / billion;
  std::memcpy(bytes, &seconds, layout.width);
  if (layout.tick == 0) return;
  const std::int64_t fraction = time % billion / layout.tick;
  std::memcpy(bytes + layout.width, &fraction, layout.width);
}

bool write_time(pid_t thread, std::uint64_t address, std::int64_t time, TimeLayout layout) {
  std::array<char, 16> bytes{};
  encode_time(time, layout, bytes.data());
  return write_memory(thread, address, bytes.data(), layout.size());
}

std::optional<std::int64_t> read_clock(clockid_t clock) {
  timespec now{};
  if (::clock_gettime(clock, &now) < 0) return std::nullopt;
  return now.tv_sec * billion + now.tv_nsec;
}

enum class TimeUse {
  tells,       // writes the time to the argument
  file_times,  // writes `count` times of a file there, `offset` bytes in
  sets_times,  // reads a file's two new times there
  deadline,    // reads there when to stop waiting
  timer,       // the same after an interval, on whichever clock the timer was made for
};

struct TimeCall {
  const char* name;
  TimeUse use;
  std::size_t argument;
  std::int64_t tick = 1;
  bool is_wide = false;  // its numbers have 64 bits in a 32-bit program too
  std::size_t offset = 0;
  std::size_t count = 3;
};

constexpr std::size_t in_stat = offsetof(struct stat, st_atim);
#if defined(__x86_64__)
constexpr std::size_t in_stat64 = 64;
#else
constexpr std::size_t in_stat64 = 72;
#endif
constexpr std::size_t in_narrow_stat = 32;

constexpr auto time_calls = std::to_array<TimeCall>({
    {"clock_gettime", TimeUse::tells, 1},
    {"clock_gettime64", TimeUse::tells, 1, 1, true},
    {"gettimeofday", TimeUse::tells, 0, 1000},
    {"time", TimeUse::tells, 0, 0},
    {"newfstatat", TimeUse::file_times, 2, 1, false, in_stat},
    {"fstat", TimeUse::file_times, 1, 1, false, in_stat},
    {"stat", TimeUse::file_times, 1, 1, false, in_stat},
    {"lstat", TimeUse::file_times, 1, 1, false, in_stat},
    {"statx", TimeUse::file_times, 4, 1, true, offsetof(struct statx, stx_atime), 4},
    {"fstatat64", TimeUse::file_times, 2, 1, false, in_stat64},
    {"fstat64", TimeUse::file_times, 1, 1, false, in_stat64},
    {"stat64", TimeUse::file_times, 1, 1, false, in_stat64},
    {"lstat64", TimeUse::file_times, 1, 1, false, in_stat64},
    {"utimensat", TimeUse::sets_times, 2},
    {"utimensat_time64", TimeUse::sets_times, 2, 1, true},
    {"futimesat", TimeUse::sets_times, 2, 1000},
    {"utimes", TimeUse::sets_times, 1, 1000},
    {"utime", TimeUse::sets_times, 1, 0},
    {"futex", TimeUse::deadline, 3},
    {"futex_time64", TimeUse::deadline, 3, 1, true},
    {"futex_waitv", TimeUse::deadline, 3, 1, true},
    {"clock_nanosleep", TimeUse::deadline, 2},
    {"clock_nanosleep_time64", TimeUse::deadline, 2, 1, true},
    {"mq_timedsend", TimeUse::deadline, 4},
    {"mq_timedsend_time64", TimeUse::deadline, 4, 1, true},
    {"mq_timedreceive", TimeUse::deadline, 4},
    {"mq_timedreceive_time64", TimeUse::deadline, 4, 1, true},
    {"timer_settime", TimeUse::timer, 2},
    {"timer_settime64", TimeUse::timer, 2, 1, true},
    {"timerfd_settime", TimeUse::timer, 2},
    {"timerfd_settime64", TimeUse::timer, 2, 1, true},
});

// The kernel ignores the upper half of an int.
scmp_arg_cmp bits_are(unsigned argument, std::uint32_t value, std::uint32_t mask = 0xffffffff) {
  return {argument, SCMP_CMP_MASKED_EQ, mask, value};
}

// A call matters if it meets all the tests of any one list. The monotonic clocks pass without a stop.
std::vector<std::vector<scmp_arg_cmp>> cases_that_matter(const TimeCall& call) {
  const std::string_view name = call.name;
  const scmp_arg_cmp is_given{static_cast<unsigned>(call.argument), SCMP_CMP_NE, 0, 0};
  const scmp_arg_cmp is_absolute = bits_are(1, TIMER_ABSTIME, TIMER_ABSTIME);
  std::vector<std::vector<scmp_arg_cmp>> cases;
  if (name.starts_with("clock_")) {
    for (const int clock : wall_clocks) {
      cases.push_back({bits_are(0, clock)});
      if (call.use == TimeUse::deadline) cases.back().push_back(is_absolute);
    }
  } else if (name == "futex_waitv") {
    cases.push_back({is_given, bits_are(4, CLOCK_REALTIME)});
  } else if (name.starts_with("futex")) {
    constexpr int lock_pi2 = 13;
    for (const int operation : {FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, FUTEX_WAIT_REQUEUE_PI | FUTEX_CLOCK_REALTIME,
                                lock_pi2 | FUTEX_CLOCK_REALTIME, FUTEX_LOCK_PI}) {
      cases.push_back({bits_are(1, operation, ~static_cast<std::uint32_t>(FUTEX_PRIVATE_FLAG)), is_given});
    }
  } else if (call.use == TimeUse::timer) {
    cases.push_back({is_absolute});
  } else if (name == "time") {
    cases.emplace_back();
  } else {
    cases.push_back({is_given});
  }
  return cases;
}

void tell_time(const StoppedCall& call, std::uint64_t address, TimeLayout layout, const TimeShift& shift) {
  const bool names_clock = call.name.starts_with("clock_");
  const auto clock = names_clock ? static_cast<clockid_t>(call.arguments[0]) : CLOCK_REALTIME;
  const std::optional<std::int64_t> real = read_clock(clock);
  if (!real) return;  // the kernel gives the command the same error
  const std::int64_t now = shift.shown(*real);
  const bool returns_it = layout.tick == 0;
  bool is_written = (returns_it && address == 0) || write_time(call.thread, address, now, layout);
  if (call.name == "gettimeofday" && call.arguments[1] != 0) {
    const struct timezone utc {};
    is_written &= write_memory(call.thread, call.arguments[1], &utc, sizeof utc);
  }
  call.answer(!is_written ? -EFAULT : returns_it ? now / billion : 0);
}

void shift_file_times(pid_t thread, std::uint64_t address, std::size_t count, TimeLayout layout,
                      const TimeShift& shift) {
  std::array<char, 64> bytes{};
  if (!read_memory(thread, address, bytes.data(), count * layout.size())) return;
  for (std::size_t index = 0; index < count; ++index) {
    char* place = bytes.data() + index * layout.size();
    const std::optional<std::int64_t> real = decode_time(place, layout);
    if (real && shift.of_file(*real) != *real) encode_time(shift.of_file(*real), layout, place);
  }
  write_memory(thread, address, bytes.data(), count * layout.size());
}

void keep_given_times(pid_t thread, std::uint64_t address, TimeLayout layout, TimeShift& shift) {
  std::array<char, 32> bytes{};
  if (!read_memory(thread, address, bytes.data(), 2 * layout.size())) return;
  for (const std::size_t place : {std::size_t{0}, layout.size()}) {
    if (const std::optional<std::int64_t> time = decode_time(bytes.data() + place, layout)) shift.keep(*time);
  }
}

// Setting a timer does not name its clock. A deadline on a monotonic one lies near the machine's uptime.
bool is_on_wall_clock(std::int64_t deadline, const TimeShift& shift) {
  const auto distance = [&](std::int64_t now) { return std::abs(deadline / billion - now / billion); };
  return deadline != 0 && distance(shift.shown(read_clock(CLOCK_REALTIME).value_or(0))) <
                              distance(read_clock(CLOCK_MONOTONIC).value_or(0));
}

// Other threads may share the command's own copy, so the real deadline goes beneath the stack, for this call alone.
AtExit shift_deadline(const StoppedCall& call, const TimeCall& kind, TimeLayout layout, const TimeShift& shift) {
  constexpr std::uint64_t red_zone = 128;
  const std::uint64_t address = call.arguments.at(kind.argument);
  const std::size_t start = kind.use == TimeUse::timer ? layout.size() : 0;
  const std::size_t size = start + layout.size();
  std::array<char, 32> bytes{};
  if (!read_memory(call.thread, address, bytes.data(), size)) return nullptr;
  const std::optional<std::int64_t> shown = decode_time(bytes.data() + start, layout);
  if (!shown || *shown < 0 || (kind.use == TimeUse::timer && !is_on_wall_clock(*shown, shift))) return nullptr;
  encode_time(std::max<std::int64_t>(shift.real(*shown), 1), layout, bytes.data() + start);
  const std::uint64_t copy = (call.stack_pointer - red_zone - size) & ~std::uint64_t{15};
  if (!write_memory(call.thread, copy, bytes.data(), size)) return nullptr;
  call.set_argument(kind.argument, copy);
  return [call, position = kind.argument, address](bool /*succeeded*/) { call.set_argument(position, address); };
}

// Files are stamped by the coarse clock, which lags behind the fine one.
TimeShift shift_from_now(std::optional<std::int64_t> start) {
  const std::int64_t now = read_clock(CLOCK_REALTIME_COARSE).value_or(0);
  return {now, start ? *start * billion : now};
}

}  // namespace

ShiftedClock::ShiftedClock(std::optional<std::int64_t> start) : shift_(shift_from_now(start)) {}

std::vector<StopRule> ShiftedClock::rules() {
  std::vector<StopRule> all;
  for (const TimeCall& call : time_calls) {
    for (std::vector<scmp_arg_cmp>& tests : cases_that_matter(call)) all.push_back({call.name, std::move(tests)});
  }
  return all;
}

AtExit ShiftedClock::at_entry(const StoppedCall& call) {
  const auto* kind = std::ranges::find_if(time_calls, [&](const TimeCall& one) { return call.name == one.name; });
  if (kind == time_calls.end()) return nullptr;
  const TimeLayout layout{kind->is_wide ? 8 : call.word, kind->tick};
  const std::uint64_t address = call.arguments.at(kind->argument);
  if (kind->use == TimeUse::deadline || kind->use == TimeUse::timer) return shift_deadline(call, *kind, layout, shift_);
  if (kind->use == TimeUse::tells) tell_time(call, address, layout, shift_);
  if (kind->use == TimeUse::sets_times) keep_given_times(call.thread, address, layout, shift_);
  if (kind->use != TimeUse::file_times) return nullptr;
  const bool is_narrow_stat = layout.width == 4 && !call.name.ends_with("64");
  const std::uint64_t times = address + (is_narrow_stat ? in_narrow_stat : kind->offset);
  return [this, thread = call.thread, times, count = kind->count, layout](bool succeeded) {
    if (succeeded) shift_file_times(thread, times, count, layout, shift_);
  };
}

// The new stack holds the number of arguments, the arguments, a null, the variables, a null, and then the list, as
// pairs of a type and a value.
void hide_vdso(pid_t thread, std::uint64_t stack_pointer, std::size_t word) {
  const auto word_at = [&](std::uint64_t address) {
    std::uint64_t value = 0;
    return read_memory(thread, address, &value, word) ? value : 0;
  };
  std::uint64_t address = stack_pointer + (word_at(stack_pointer) + 2) * word;
  while (word_at(address) != 0) address += word;
  for (address += word; word_at(address) != AT_NULL; address += 2 * word) {
    const std::uint64_t ignored = AT_IGNORE;
    if (word_at(address) == AT_SYSINFO_EHDR) write_memory(thread, address, &ignored, word);
  }
}

}  // namespace reprobox::sandbox

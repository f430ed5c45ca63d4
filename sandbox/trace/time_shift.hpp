// How the times that a command sees relate to the real ones. All are in nanoseconds since 1970.
#pragma once

#include <cstdint>
#include <unordered_set>

namespace reprobox::sandbox {

class TimeShift {
 public:
  TimeShift(std::int64_t real_start, std::int64_t shown_start) : real_start_(real_start), shown_start_(shown_start) {}

  std::int64_t shown(std::int64_t real) const;
  std::int64_t real(std::int64_t shown) const;

  // A file that was written since the start moves with the clock. An older one keeps its time, which caches such as
  // Python's depend on, unless the clock was set back so far that it would lie in the future. Those files are pressed
  // into the day before the start, in their order, so that `make` still sees which is the newer.
  std::int64_t of_file(std::int64_t real) const;
  // The command gives a file this time itself, and must read back the same.
  void keep(std::int64_t time);

 private:
  std::int64_t real_start_;
  std::int64_t shown_start_;
  std::unordered_set<std::int64_t> kept_;
};

}  // namespace reprobox::sandbox

// The clock, to the first moment at which the script fails.
#include <algorithm>
#include <ctime>

#include "runner/diagnose/refine/refiner.hpp"
#include "runner/model/surroundings.hpp"

namespace reprobox {
namespace {

// The row is the two sides' times, and between them each whole second, minute or hour.
class Moments final : public OrderedRefiner {
 public:
  Moments(std::int64_t good, std::int64_t bad, std::int64_t grain)
      : early_(std::min(good, bad)), late_(std::max(good, bad)), grain_(grain), runs_backwards_(bad < good) {}

 private:
  // These count from the early end.
  std::int64_t rank_of(std::int64_t moment) const { return (moment + grain_ - 1) / grain_ - early_ / grain_; }
  std::int64_t turned(std::int64_t index) const { return runs_backwards_ ? rank_of(late_) - index : index; }

  std::size_t positions(const Subject& subject) override {
    subject.delta.is_downgrade = runs_backwards_;
    return static_cast<std::size_t>(rank_of(late_)) + 1;
  }

  std::string value_at(std::size_t position) const override {
    const std::int64_t rank = turned(static_cast<std::int64_t>(position));
    return moment_text(std::clamp((early_ / grain_ + rank) * grain_, early_, late_));
  }

  std::optional<std::size_t> position_of(const std::string& value) const override {
    const std::optional<std::int64_t> moment = parse_moment(value);
    if (!moment || *moment < early_ || *moment > late_) return std::nullopt;
    const auto position = static_cast<std::size_t>(turned(*moment == early_ ? 0 : rank_of(*moment)));
    return value_at(position) == value ? std::optional(position) : std::nullopt;
  }

  Trial trial(const Subject& subject, std::size_t position) override {
    Trial trial = subject.with;
    trial.environment[clock_id] = value_at(position);
    return trial;
  }

  std::int64_t early_;
  std::int64_t late_;
  std::int64_t grain_;  // in seconds
  bool runs_backwards_;
};

}  // namespace

std::unique_ptr<Refiner> moment_refiner(const Delta& delta, const RefinerTools& tools) {
  if (delta.id != clock_id) return nullptr;
  const std::int64_t now = std::time(nullptr);
  const std::int64_t good = parse_moment(value_text(delta.good)).value_or(now);
  const std::int64_t bad = parse_moment(value_text(delta.bad)).value_or(now);
  // Ten years take 29 trials to the second, 23 to the minute and 17 to the hour.
  const std::int64_t grain = tools.script_time < Seconds(10) ? 1 : tools.script_time < Seconds(20) ? 60 : 3600;
  return good != bad ? std::make_unique<Moments>(good, bad, grain) : nullptr;
}

}  // namespace reprobox

// A limit or a numeric variable, to its threshold.
//
// Between two numbers, every step is a position. Towards `unlimited` there is no such row, and a huge value would try
// what this host cannot give. So the row is then the finite end, one multiple of it and `unlimited`, and the multiple
// grows until it falls on the other side of the threshold.
#include <algorithm>
#include <cstdlib>

#include "runner/diagnose/refine/number_scale.hpp"
#include "runner/diagnose/refine/refiner.hpp"

namespace reprobox {
namespace {

class Numbers final : public OrderedRefiner {
 public:
  explicit Numbers(NumberScale scale) : scale_(std::move(scale)) {}

  std::optional<SmallerFix> smaller_fix() override {
    return safest() ? std::optional(SmallerFix{scale_.value(*safest())}) : std::nullopt;
  }

 private:
  using End = std::optional<std::int64_t>;
  static constexpr std::int64_t largest_factor = 32;

  bool is_open() const { return !good_ || !bad_; }

  std::size_t count() const {
    return is_open() ? 3 : static_cast<std::size_t>((std::abs(*bad_ - *good_) + scale_.step - 1) / scale_.step) + 1;
  }

  End number_at(std::size_t position) const {
    if (position == 0 || position + 1 >= count()) return position == 0 ? good_ : bad_;
    if (is_open()) return std::max(good_ ? *good_ : *bad_, scale_.step) * factor_;
    return *good_ + static_cast<std::int64_t>(position) * (*bad_ > *good_ ? scale_.step : -scale_.step);
  }

  std::size_t positions(const Subject& /*subject*/) override {
    good_ = scale_.good;
    bad_ = scale_.bad;
    factor_ = 2;
    return count();
  }

  std::optional<std::size_t> look_between(std::size_t last_good, std::size_t first_bad) override {
    if (!is_open()) return std::nullopt;
    const End good = number_at(last_good);
    const End bad = number_at(first_bad);
    constexpr std::int64_t largest_rung = std::int64_t{1} << 50;
    if ((!good || !bad) && (factor_ == largest_factor || std::max(good, bad) > largest_rung)) return std::nullopt;
    good_ = good;
    bad_ = bad;
    factor_ *= 2;
    return count();
  }

  std::string value_at(std::size_t position) const override {
    const End number = number_at(position);
    return number ? scale_.text(*number) : "unlimited";
  }

  std::optional<std::size_t> position_of(const std::string& value) const override {
    if (is_open()) {
      for (std::size_t position = 0; position < count(); ++position) {
        if (value_at(position) == value) return position;
      }
      return std::nullopt;
    }
    const End number = scale_.number(value);
    if (!number || *number < std::min(*good_, *bad_) || *number > std::max(*good_, *bad_)) return std::nullopt;
    const auto position = static_cast<std::size_t>((std::abs(*number - *good_) + scale_.step - 1) / scale_.step);
    return value_at(position) == value ? std::optional(position) : std::nullopt;
  }

  Trial trial(const Subject& subject, std::size_t position) override {
    Trial trial = subject.with;
    trial.environment[subject.delta.id] = scale_.value(value_at(position));
    return trial;
  }

  NumberScale scale_;
  End good_;  // the ends of the row at hand
  End bad_;
  std::int64_t factor_ = 2;
};

}  // namespace

std::unique_ptr<Refiner> number_refiner(const Delta& delta, const RefinerTools& /*tools*/) {
  const std::optional<NumberScale> scale = number_scale_of(delta);
  const bool has_values_between =
      scale && (!scale->good || !scale->bad || std::abs(*scale->bad - *scale->good) > scale->step);
  return has_values_between ? std::make_unique<Numbers>(*scale) : nullptr;
}

}  // namespace reprobox

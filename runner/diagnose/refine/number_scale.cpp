#include "runner/diagnose/refine/number_scale.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "runner/model/delta_kinds.hpp"

namespace reprobox {
namespace {

// Leaves room for differences and products.
constexpr std::int64_t largest_number = std::int64_t{1} << 56;

std::optional<NumberScale> scale_of_setting(const Delta& delta, const Setting& setting) {
  NumberScale scale{.step = static_cast<std::int64_t>(setting.step),
                    .text = [](std::int64_t number) { return std::to_string(number); },
                    .number = [](const std::string& text) { return std::optional<std::int64_t>(parse_number(text)); },
                    .value = setting.read};
  for (const auto& [value, end] : {std::pair(&delta.good, &scale.good), std::pair(&delta.bad, &scale.bad)}) {
    const Json& given = value->is_null() || value->is_object() ? setting.default_value : *value;
    if (given.is_null()) return std::nullopt;
    const std::uint64_t number = setting.number(given);
    if (number > largest_number && number != sandbox::unlimited) return std::nullopt;
    if (number != sandbox::unlimited) *end = static_cast<std::int64_t>(number);
  }
  return scale.good || scale.bad ? std::optional(scale) : std::nullopt;
}

// "-Xmx512m" or "0.75", taken apart.
struct Quantity {
  std::string option;
  std::string whole;
  std::string decimals;
  std::string unit;

  static std::optional<Quantity> of(const Json& value) {
    static const RE2 form(
        R"((--?[A-Za-z](?:[A-Za-z]*|[\w:.-]*=))?(-?(?:0|[1-9]\d{0,11}))(?:\.(\d{1,4}))?([A-Za-z]{0,3}))");
    Quantity parts;
    const bool matches = value.is_string() && RE2::FullMatch(value_text(value), form, &parts.option, &parts.whole,
                                                             &parts.decimals, &parts.unit);
    return matches ? std::optional(parts) : std::nullopt;
  }

  std::int64_t number(std::size_t places) const {
    return std::stoll(whole + decimals + std::string(places - decimals.size(), '0'));
  }

  // 0 for K, 1 for M and 2 for G.
  std::size_t size_rank() const {
    return unit.empty() ? std::string::npos : std::string("KMG").find(to_upper(unit)[0]);
  }
};

// Of two sizes such as 1G and 64M, the first becomes 1024M.
bool share_a_unit(Quantity& larger, const Quantity& smaller) {
  if (larger.size_rank() == std::string::npos || larger.size_rank() <= smaller.size_rank()) return false;
  if (!larger.decimals.empty() || larger.whole.size() > 6 || larger.unit.substr(1) != smaller.unit.substr(1))
    return false;
  larger.whole =
      std::to_string(larger.number(0) * (std::int64_t{1} << 10 * (larger.size_rank() - smaller.size_rank())));
  larger.unit = smaller.unit;
  return true;
}

std::optional<NumberScale> scale_of_variable(const Delta& delta) {
  static const RE2 label(
      "(?i)SEED|PERTURB|VERSION|(^|_)(PG|HTTP|HTTPS)?PORT(_|$)|"
      "(^|_)([UGP]?ID|FD|U?MASK|MODE|FLAGS?|PIN|KEY|CODE|SIGNAL|DEVICES?|DB|INDEX|RANK)(_|$)");
  std::optional<Quantity> good = Quantity::of(delta.good);
  std::optional<Quantity> bad = Quantity::of(delta.bad);
  if (!good || !bad || good->option != bad->option || RE2::PartialMatch(delta.id.name(), label)) return std::nullopt;
  if (good->unit != bad->unit && !share_a_unit(*good, *bad) && !share_a_unit(*bad, *good)) return std::nullopt;
  const std::size_t places = std::max(good->decimals.size(), bad->decimals.size());
  NumberScale scale{good->number(places), bad->number(places)};
  scale.text = [=, ends = scale](std::int64_t number) {
    if (number == ends.good || number == ends.bad) return value_text(number == ends.good ? delta.good : delta.bad);
    std::string digits = fmt::format("{:0{}}", std::abs(number), places + 1);
    if (places > 0) digits.insert(digits.size() - places, ".");
    return fmt::format("{}{}{}{}", good->option, number < 0 ? "-" : "", digits, good->unit);
  };
  scale.number = [=](const std::string& text) {
    const std::optional<Quantity> parts = Quantity::of(text);
    return parts && parts->decimals.size() <= places ? std::optional(parts->number(places)) : std::nullopt;
  };
  scale.value = [](const std::string& text) { return Json(text); };
  return scale;
}

}  // namespace

std::optional<NumberScale> number_scale_of(const Delta& delta) {
  if (delta.id.kind() == DeltaKind::env || delta.id.kind() == DeltaKind::sysctl) return scale_of_variable(delta);
  const Setting* setting = find_setting(delta.id);
  return setting != nullptr && setting->number ? scale_of_setting(delta, *setting) : std::nullopt;
}

}  // namespace reprobox

#include "runner/model/bisection.hpp"

#include <algorithm>

namespace reprobox {

bool lies_in_a_cause(const Bisection& search, const DeltaId& id) {
  const auto holds_it = [&](const Delta& member) { return id.text().starts_with(member.id.text() + "/"); };
  return id.kind() == DeltaKind::file &&
         std::ranges::any_of(search.causes, [&](const Deltas& cause) { return std::ranges::any_of(cause, holds_it); });
}

std::string status_name(Status status) {
  static const std::map<Status, std::string> names{{Status::found, "found"},
                                                   {Status::not_reproduced, "not_reproduced"},
                                                   {Status::baseline_fails, "baseline_fails"},
                                                   {Status::no_difference, "no_difference"},
                                                   {Status::inconclusive, "inconclusive"}};
  return names.at(status);
}

std::string mix_text(const search::Mix& mix) {
  std::string text;
  for (const bool applied : mix) text += applied ? '1' : '0';
  return text;
}

search::Mix mix_of_text(std::string_view text) {
  search::Mix mix;
  for (const char digit : text) mix.push_back(digit == '1');
  return mix;
}

}  // namespace reprobox

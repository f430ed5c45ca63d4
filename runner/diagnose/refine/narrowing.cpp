#include "runner/diagnose/refine/narrowing.hpp"

#include <algorithm>

#include "sandbox/base/error.hpp"

namespace reprobox {

struct Narrowing::Step {
  Stage::Kind stage;
  std::unique_ptr<Refiner> (*make)(const Delta&, const RefinerTools&);
  bool NarrowingChoices::*is_wanted;  // null: always
};

// In the order in which they run. A later one sees what the earlier ones have found.
const std::vector<Narrowing::Step>& Narrowing::steps() {
  static const std::vector<Step> table{
      {Stage::Kind::items, list_item_refiner, nullptr},
      {Stage::Kind::versions, release_refiner, &NarrowingChoices::walks_releases},
  };
  return table;
}

Deltas Cause::deltas() const {
  Deltas all(members.size());
  std::ranges::transform(members, all.begin(), &Member::delta);
  return all;
}

Refiner* Narrowing::refiner_for(const Step& step, const Delta& delta) {
  if (step.is_wanted != nullptr && !(choices_.*step.is_wanted)) return nullptr;
  std::unique_ptr<Refiner>& refiner = refiners_[{step.stage, delta.id}];
  if (!refiner) refiner = step.make(delta, tools_);
  return refiner.get();
}

void Narrowing::narrow(Cause& cause, std::size_t number, TrialLog& log) {
  for (const Step& step : steps()) {
    for (std::size_t member = 0; member < cause.members.size(); ++member) {
      Delta& delta = cause.members[member].delta;
      try {
        narrow_member(step, cause, member, {step.stage, delta.id, number}, log);
      } catch (const Error& error) {
        // The cause stands without the finer answer, so being offline must not lose it.
        if (error.fault() == Fault::interrupt) throw;
        delta.not_narrowed = first_line(error.what());
      }
    }
  }
}

void Narrowing::narrow_member(const Step& step, Cause& cause, std::size_t member, const Stage& stage, TrialLog& log) {
  Cause::Member& own = cause.members[member];
  Refiner* refiner = refiner_for(step, own.delta);
  if (refiner == nullptr || log.judge().runner().stopped()) return;
  const auto comes_next = [&](const Cause::Member& later) { return refiner_for(step, later.delta) != nullptr; };

  Subject subject{
      own.delta,
      cause.alone,
      own.without,
      cause.runs,
      own.ends,
      std::none_of(cause.members.begin() + static_cast<std::ptrdiff_t>(member) + 1, cause.members.end(), comes_next)};
  refiner->refine(subject, stage, log);

  if (!subject.ends.empty()) return;
  for (Cause::Member& any : cause.members) any.ends.clear();
}

Environment Narrowing::smaller_fixes() const {
  Environment values;
  for (const auto& [key, refiner] : refiners_) {
    if (const std::optional<Json> value = refiner ? refiner->smaller_fix() : std::nullopt) values[key.second] = *value;
  }
  return values;
}

Strings Narrowing::ruled_out_items() const {
  Strings items;
  for (const auto& [key, refiner] : refiners_) {
    if (refiner) std::ranges::copy(refiner->ruled_out(), std::back_inserter(items));
  }
  return items;
}

}  // namespace reprobox

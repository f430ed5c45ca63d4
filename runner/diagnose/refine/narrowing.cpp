#include "runner/diagnose/refine/narrowing.hpp"

#include <algorithm>

#include "runner/model/wording.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

// However slow the script is, a narrowing has the time for this many runs of it.
constexpr double runs_in_budget = 20;

void announce(const Cause& cause) {
  Strings words;
  for (const Cause::Member& member : cause.members) {
    const Delta& delta = member.delta;
    words.push_back(describe_delta(delta) + (delta.first_bad ? " (" + describe_boundary(delta) + ")" : ""));
  }
  progress::note(fmt::format("Cause so far: {}. Narrowing it; Ctrl-C keeps this answer.", listed(words)));
}

bool has_finer_answer(const Delta& delta, Stage::Kind stage) {
  if (stage == Stage::Kind::files) return !delta.changes.empty() || !delta.not_narrowed.empty();
  return delta.first_bad || !delta.lines.empty() || !delta.packages.empty() || !delta.traits.empty();
}

}  // namespace

struct Narrowing::Step {
  Stage::Kind stage;
  std::unique_ptr<Refiner> (*make)(const Delta&, const RefinerTools&);
  std::vector<bool NarrowingChoices::*> asks_for;
  std::optional<Seconds> time;  // its budget for one delta, unless the script is slow
};

// In the order in which they run. A later one sees what the earlier ones have found.
const std::vector<Narrowing::Step>& Narrowing::steps() {
  constexpr auto within = &NarrowingChoices::looks_within;
  static const std::vector<Step> table{
      {Stage::Kind::items, list_item_refiner},
      {Stage::Kind::versions, release_refiner, {&NarrowingChoices::walks_releases}},
      {Stage::Kind::kernels, kernel_refiner, {&NarrowingChoices::walks_releases}},
      {Stage::Kind::packages, os_package_refiner, {within}, Seconds(600)},
      {Stage::Kind::commits, commit_refiner, {within}, Seconds(600)},
      {Stage::Kind::lines, line_refiner, {within}, Seconds(120)},
      {Stage::Kind::number, number_refiner, {within, &NarrowingChoices::makes_up_values}, Seconds(120)},
      {Stage::Kind::moment, moment_refiner, {within}, Seconds(600)},
      {Stage::Kind::path, path_refiner, {within}, Seconds(600)},
      {Stage::Kind::files, release_change_refiner, {within}, Seconds(60)},
  };
  return table;
}

Deltas Cause::deltas() const {
  Deltas all(members.size());
  std::ranges::transform(members, all.begin(), &Member::delta);
  return all;
}

Refiner* Narrowing::refiner_for(const Step& step, const Delta& delta) {
  if (!std::ranges::all_of(step.asks_for, [&](auto choice) { return choices_.*choice; })) return nullptr;
  std::unique_ptr<Refiner>& refiner = refiners_[{step.stage, delta.id}];
  if (!refiner) refiner = step.make(delta, tools_);
  return refiner.get();
}

void Narrowing::narrow(Cause& cause, std::size_t number, TrialLog& log, const std::function<void()>& after_step) {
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
      log.limit_time(std::nullopt);
      if (after_step) after_step();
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
  if (!step.time) {
    if (step.stage == Stage::Kind::versions) announce(cause);
    refiner->refine(subject, stage, log);
  } else {
    if (announced_.insert(stage.cause).second) announce(cause);
    const Seconds time = std::max(*step.time, runs_in_budget * tools_.script_time);
    log.limit_time(time);
    refiner->refine(subject, stage, log);
    if (log.is_out_of_time() && !has_finer_answer(own.delta, step.stage)) {
      own.delta.not_narrowed = fmt::format("the {} allowed for that ran out", format_duration(time));
    }
  }

  if (!subject.ends.empty()) return;
  for (Cause::Member& any : cause.members) any.ends.clear();
}

std::map<DeltaId, SmallerFix> Narrowing::smaller_fixes() const {
  std::map<DeltaId, SmallerFix> fixes;
  for (const auto& [key, refiner] : refiners_) {
    if (std::optional<SmallerFix> fix = refiner ? refiner->smaller_fix() : std::nullopt)
      fixes[key.second] = std::move(*fix);
  }
  return fixes;
}

Strings Narrowing::ruled_out_items() const {
  Strings items;
  for (const auto& [key, refiner] : refiners_) {
    if (refiner) std::ranges::copy(refiner->ruled_out(), std::back_inserter(items));
  }
  return items;
}

}  // namespace reprobox

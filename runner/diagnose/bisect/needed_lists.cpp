#include <algorithm>
#include <map>

#include "runner/diagnose/bisect/answer.hpp"
#include "runner/model/list_value.hpp"

namespace reprobox {
namespace {

// The deltas over again, with one part for each change to some of the lists. Packages keep their indices.
class Parts {
 public:
  Parts(Sides& sides, const search::Mix& to_split) : sides_(&sides) {
    for (std::size_t delta = 0; delta < to_split.size(); ++delta) {
      const std::optional<ListDelta> list = to_split[delta] ? ListDelta::of(sides.deltas()[delta]) : std::nullopt;
      const std::size_t count = list ? std::max<std::size_t>(list->edits().size(), 1) : 1;
      if (count > 1) lists_.emplace(delta, *list);
      delta_of_.insert(delta_of_.end(), count, delta);
    }
  }

  bool splits_a_list() const { return !lists_.empty(); }
  const Delta& delta_of(std::size_t part) const { return sides_->deltas()[delta_of_[part]]; }

  search::Problem problem(const search::Problem& whole, const std::vector<search::Observation>& seen) const {
    search::Problem problem{.needs = whole.needs, .confirm = whole.confirm};
    if (!problem.needs.empty()) problem.needs.resize(delta_of_.size());
    for (const std::size_t delta : delta_of_) problem.priors.push_back(whole.priors[delta]);
    for (const search::Observation& observation : seen) {
      search::Mix& mix = problem.known.emplace_back(observation).mix;
      mix.clear();
      for (const std::size_t delta : delta_of_) mix.push_back(observation.mix[delta]);
    }
    return problem;
  }

  Trial trial(const search::Mix& parts) const {
    search::Mix deltas(sides_->deltas().size());
    for (std::size_t part = 0; part < parts.size(); ++part) deltas[delta_of_[part]] = parts[part];
    Trial trial = sides_->trial(deltas);
    for (const auto& [delta, list] : lists_) {
      trial.environment[sides_->deltas()[delta].id] = value(first_part(delta), parts);
    }
    return trial;
  }

  // What the delta of `part` is set to in a mix that lacks that part.
  Json value(std::size_t part, const search::Mix& parts) const {
    const auto list = lists_.find(delta_of_[part]);
    if (list == lists_.end()) return delta_of(part).good;
    const auto first = parts.begin() + static_cast<std::ptrdiff_t>(first_part(list->first));
    return list->second.value({first, first + std::ssize(list->second.edits())});
  }

  Deltas as_cause(search::Indices parts) const {
    std::ranges::sort(parts);
    Deltas cause;
    for (const std::size_t part : parts) {
      const std::size_t delta = delta_of_[part];
      if (cause.empty() || cause.back().id != delta_of(part).id) cause.push_back(sides_->with_its_needs(delta));
      if (!lists_.contains(delta)) continue;
      const ListDelta::Edit& change = lists_.at(delta).edits()[part - first_part(delta)];
      (change.in_bad ? cause.back().narrowed : cause.back().lacks).push_back(change.item);
    }
    return cause;
  }

  DeltaIds ids(const search::Indices& parts) const {
    DeltaIds ids;
    for (const Delta& delta : as_cause(parts)) ids.push_back(delta.id);
    return ids;
  }

 private:
  std::size_t first_part(std::size_t delta) const { return std::ranges::find(delta_of_, delta) - delta_of_.begin(); }

  Sides* sides_;
  search::Indices delta_of_;
  std::map<std::size_t, ListDelta> lists_;
};

// Nothing if any mix has passed, or none has failed.
std::optional<search::Mix> smallest_failing_where_none_passes(const std::vector<search::Observation>& seen) {
  const auto size = [](const search::Mix& mix) { return std::count(mix.begin(), mix.end(), true); };
  std::optional<search::Mix> smallest;
  for (const search::Observation& observation : seen) {
    if (observation.verdict == search::Verdict::pass) return std::nullopt;
    if (observation.verdict != search::Verdict::fail) continue;
    if (!smallest || size(observation.mix) < size(*smallest)) smallest = observation.mix;
  }
  return smallest;
}

}  // namespace

std::optional<Answer> search_needed_lists(const Search& search) {
  const Stage parts_stage{Stage::Kind::parts};
  const std::vector<search::Observation> seen = search.log.observations({});
  const std::optional<search::Mix> failing = smallest_failing_where_none_passes(seen);
  if (!failing) return std::nullopt;
  const Parts parts(search.sides, *failing);
  if (!parts.splits_a_list()) return std::nullopt;
  const search::Problem problem = parts.problem(search.problem, seen);
  const search::Result found =
      search.log.search(search::find_causes, parts_stage, problem, [&](const search::Mix& mix) {
        return Question{mix_text(mix), [&parts, mix] { return parts.trial(mix); }};
      });
  Bisection& bisection = search.bisection;
  if (found.stopped) bisection.status = Status::inconclusive;
  if (found.status != search::Status::found) return std::nullopt;

  const search::Mix good = search::applied(problem, found.kept);
  const search::Mix fixed = search::taken_back(problem, found.fix);
  Answer answer{.good = parts.trial(good), .fixed = parts.trial(fixed)};
  for (search::Indices members : found.causes) {
    Cause& cause = answer.causes.emplace_back();
    for (const Delta& delta : parts.as_cause(members)) cause.members.push_back({delta});
    members.insert(members.end(), found.kept.begin(), found.kept.end());
    const search::Mix alone = search::applied(problem, members);
    cause.alone = parts.trial(alone);
    cause.runs = search.log.tally(parts_stage, mix_text(alone));
  }
  bisection.status = Status::found;
  bisection.good_failure.reset();
  bisection.reason.clear();
  bisection.flaky = found.flaky;
  bisection.kept = parts.ids(found.kept);
  bisection.fix = parts.ids(found.fix);
  for (const std::size_t part : found.fix) bisection.fix_values[parts.delta_of(part).id] = parts.value(part, fixed);
  bisection.good_side = search.log.tally(parts_stage, mix_text(good));
  bisection.fix_runs = search.log.tally(parts_stage, mix_text(fixed));
  return answer;
}

}  // namespace reprobox

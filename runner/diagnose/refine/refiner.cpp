#include "runner/diagnose/refine/refiner.hpp"

#include <algorithm>
#include <set>

#include "runner/trial/judge/all_tests.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

std::optional<Subset> subset_of(search::Result found, bool allows_alternatives) {
  if (found.status != Status::found) return std::nullopt;
  if (!allows_alternatives) found.causes.resize(1);
  std::set<std::size_t> members;
  for (const search::Indices& cause : found.causes) members.insert(cause.begin(), cause.end());
  return Subset{{members.begin(), members.end()}, found.causes.size() > 1, found.kept, found.fix};
}

// search::find_subset takes both ends on trust, so the one without any part is run first.
std::optional<Subset> any_subset(search::Problem problem, const Subject& subject, const Stage& stage, TrialLog& log,
                                 const TrialLog::QuestionFor& question_for) {
  const std::size_t count = problem.priors.size();
  if (subject.ends.empty()) {
    if (log.passes(stage, question_for(search::Mix(count))) != true) return std::nullopt;
    // These tell the search how flaky the failure is.
    for (std::size_t run = 0; run < subject.runs.runs; ++run) {
      problem.known.push_back({search::Mix(count, true), run < subject.runs.failures ? Verdict::fail : Verdict::pass});
    }
  }
  const search::Shrunk least = log.search(search::find_subset, stage, problem, question_for);
  if (least.deltas.empty() || (!least.minimal && least.deltas.size() == count)) return std::nullopt;
  return Subset{.members = least.deltas, .is_minimal = least.minimal};
}

}  // namespace

void SubsetRefiner::refine(Subject& subject, const Stage& stage, TrialLog& log) {
  search::Problem problem{.priors = priors(), .needs = needs()};
  const std::size_t count = problem.priors.size();
  if (count == 1 && (aim() != Aim::any || !subject.ends.empty()))
    return note(subject, Subset{.members = {0}, .fix = {0}});
  for (const search::Observation& end : subject.ends) {
    problem.known.push_back({search::Mix(count, end.mix[0]), end.verdict, end.hurried});
  }
  const auto question_for = [&](const search::Mix& mix) {
    return Question{mix_text(mix), [&, mix] { return trial(subject, mix); }};
  };
  std::optional<Subset> found;
  if (aim() != Aim::any)
    found = subset_of(log.search(search::find_causes, stage, problem, question_for), subject.allows_alternatives);
  if (!found && aim() != Aim::every) found = any_subset(problem, subject, stage, log, question_for);
  note(subject, found);
  if (!found) return;
  search::Indices parts = found->members;
  parts.insert(parts.end(), found->needed.begin(), found->needed.end());
  const search::Mix least = search::applied(problem, parts);
  if (least == search::Mix(count, true)) return;
  subject.with = trial(subject, least);
  subject.ends.clear();
}

Trial OrderedRefiner::trial_at(const Subject& subject, std::size_t position) {
  const std::string value = value_at(position);
  progress::status(fmt::format("Trying {} {}", subject.delta.id.text(), value));
  const auto found = made_.find(value);
  return found != made_.end() ? found->second : made_.emplace(value, trial(subject, position)).first->second;
}

search::Boundary OrderedRefiner::find_boundary(const Subject& subject, std::size_t count, const Stage& stage,
                                               TrialLog& log) {
  const auto question_at = [&](std::size_t position) {
    return Question{value_at(position), [&, position] { return trial_at(subject, position); }};
  };
  const auto oracle = [&](std::span<const std::size_t> wanted) {
    std::vector<Question> questions;
    for (const std::size_t position : wanted) questions.emplace_back(question_at(position)).may_leave_tests_out = true;
    return log.ask(stage, questions);
  };
  return log.until_settled([&] {
    search::OrderedProblem problem{.positions = count, .width = log.judge().runner().width(), .likely = likely()};
    if (subject.runs.failures > 0) {
      problem.rate = static_cast<double>(subject.runs.failures) / static_cast<double>(subject.runs.runs);
    }
    for (const LoggedTrial& earlier : log.entries(stage)) {
      if (const auto position = position_of(earlier.mix)) problem.known.push_back({*position, earlier.verdict});
    }
    return checked_with_all_tests(log, stage, problem, question_at, search::find_boundary(problem, oracle));
  });
}

// A walk that was stopped gives no boundary, since "first bad" would not be true of the earliest failure seen.
void OrderedRefiner::refine(Subject& subject, const Stage& stage, TrialLog& log) {
  std::optional<std::size_t> count = positions(subject);
  made_ = {{value_at(*count - 1), subject.with}};
  const std::string good_side = value_at(0);
  search::Boundary boundary;
  search::Indices place;
  while (count) {
    boundary = find_boundary(subject, *count, stage, log);
    if (boundary.stopped) {
      safest_place_.emplace();
      safest_.reset();
      return;
    }
    place.push_back(boundary.last_good);
    const bool are_neighbours = boundary.first_bad == boundary.last_good + 1;
    count = are_neighbours ? look_between(boundary.last_good, boundary.first_bad) : std::nullopt;
  }
  Delta& delta = subject.delta;
  delta.last_good = value_at(boundary.last_good);
  delta.first_bad = value_at(boundary.first_bad);
  constexpr std::size_t most_listed = 200;
  for (std::size_t at = boundary.last_good + 1; at < boundary.first_bad && delta.skipped.size() < most_listed; ++at) {
    delta.skipped.push_back(value_at(at));
  }
  note(delta);
  const bool has_moved = delta.last_good != good_side;
  if (!safest_place_ || place < *safest_place_) {
    safest_place_ = place;
    safest_ = has_moved ? delta.last_good : std::nullopt;
  }
  Trial first_bad = trial_at(subject, boundary.first_bad);
  if (has_moved) subject.without = [last_good = trial_at(subject, boundary.last_good)] { return last_good; };
  subject.with = std::move(first_bad);
  subject.ends.clear();
}

}  // namespace reprobox

#include "runner/diagnose/refine/refiner.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "runner/search/ordered.hpp"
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

}  // namespace

void SubsetRefiner::refine(Subject& subject, const Stage& stage, TrialLog& log) {
  search::Problem problem{.priors = priors()};
  const std::size_t count = problem.priors.size();
  if (count == 1) return note(subject, Subset{.members = {0}, .fix = {0}});
  for (const search::Observation& end : subject.ends) {
    problem.known.push_back({search::Mix(count, end.mix[0]), end.verdict, end.hurried});
  }
  const auto question_for = [&](const search::Mix& mix) {
    return Question{mix_text(mix), [&, mix] { return trial(subject, mix); }};
  };
  const std::optional<Subset> found =
      subset_of(log.search(search::find_causes, stage, problem, question_for), subject.allows_alternatives);
  note(subject, found);
  if (!found) return;
  search::Mix least(count);
  for (const search::Indices* parts : {&found->members, &found->needed}) {
    for (const std::size_t part : *parts) least[part] = true;
  }
  if (least == search::Mix(count, true)) return;
  subject.with = trial(subject, least);
  subject.ends.clear();
}

void OrderedRefiner::refine(Subject& subject, const Stage& stage, TrialLog& log) {
  const std::size_t count = positions(subject);
  std::map<std::size_t, Trial> made{{count - 1, subject.with}};  // making one may call a client
  const auto trial_at = [&](std::size_t position) {
    progress::status(fmt::format("Trying {} {}", subject.delta.id.text(), value_at(position)));
    const auto found = made.find(position);
    return found != made.end() ? found->second : made.emplace(position, trial(subject, position)).first->second;
  };
  const auto oracle = [&](std::span<const std::size_t> wanted) {
    std::vector<Question> questions;
    for (const std::size_t position : wanted) {
      questions.push_back({value_at(position), [&, position] { return trial_at(position); }});
    }
    return log.ask(stage, questions);
  };
  const search::Boundary boundary = log.until_settled([&] {
    search::OrderedProblem problem{.positions = count, .width = log.judge().runner().width()};
    if (subject.runs.failures > 0) {
      problem.rate = static_cast<double>(subject.runs.failures) / static_cast<double>(subject.runs.runs);
    }
    for (const LoggedTrial& earlier : log.entries(stage)) {
      if (const auto position = position_of(earlier.mix)) problem.known.push_back({*position, earlier.verdict});
    }
    return search::find_boundary(problem, oracle);
  });
  if (boundary.stopped) {
    safest_ = 0;
    return;
  }
  Delta& delta = subject.delta;
  delta.last_good = value_at(boundary.last_good);
  delta.first_bad = value_at(boundary.first_bad);
  constexpr std::size_t most_listed = 200;
  for (std::size_t at = boundary.last_good + 1; at < boundary.first_bad && delta.skipped.size() < most_listed; ++at) {
    delta.skipped.push_back(value_at(at));
  }
  safest_ = std::min(safest_.value_or(boundary.last_good), boundary.last_good);
  Trial first_bad = trial_at(boundary.first_bad);
  if (boundary.last_good > 0) subject.without = [last_good = trial_at(boundary.last_good)] { return last_good; };
  subject.with = std::move(first_bad);
  subject.ends.clear();
}

}  // namespace reprobox

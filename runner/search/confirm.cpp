#include "runner/search/confirm.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace reprobox::search {
namespace {

// The highest odds that we accept for "the script fails at random, whatever the mix" against the answer.
constexpr double most_random_odds = 0.008;
constexpr double most_flaky_random_odds = 0.005;
// To that end no mix is run more often than this, or than until this many failures were due.
constexpr std::size_t most_repeats = 6;
constexpr double most_failures_due = 4 * failures_due;
// The same odds for "the failure is flaky, and this member is not needed", and how often we run a cause without a
// member in doubt. An unresolved run leaves it in doubt too: the failure may only take another form at times.
constexpr double most_needless_odds = 0.01;
constexpr std::size_t part_runs = 3;

// Each cause without one of its roots.
std::vector<Set> parts_of_causes(const DeltaGraph& graph, const Answer& answer) {
  std::vector<Set> parts;
  for (const Set& cause : answer.causes) {
    for (const std::size_t root : graph.roots(cause, answer.kept)) parts.push_back(graph.without(cause, root));
  }
  return parts;
}

// The log of the chance that the priors gave to these very causes.
double log_prior(const DeltaGraph& graph, const Answer& answer) {
  double sum = 0;
  for (const Set& cause : answer.causes) {
    double drawn = 0;
    double members = 0;
    double own = 0;
    for (const std::size_t root : graph.roots(cause, answer.kept)) {
      own += std::log(++members * graph.weight(root) / std::max(1 - drawn, graph.weight(root)));
      drawn += graph.weight(root);
    }
    sum += std::min(own, 0.0);
  }
  return sum;
}

// The log of the chance that a script failing at random, at an unknown rate, gives one particular series of verdicts.
// Low rates of failure are the commoner: the prior's density is 2 (1 - rate).
double log_random(std::size_t failures, std::size_t others) {
  const std::size_t passes = others + 1;
  double sum = std::log(2 / static_cast<double>(failures + passes + 1));
  for (std::size_t run = 1; run <= std::min(failures, passes); ++run) {
    sum += std::log(static_cast<double>(run) / static_cast<double>(std::max(failures, passes) + run));
  }
  return sum;
}

// Whether one rate for all mixes explains the trials nearly as well as the answer does, with a rate of its own.
bool may_be_random(const DeltaGraph& graph, const History& history, const Answer& answer) {
  std::size_t lucky = 0;
  for (const Tally* tally : history.tallies()) {
    if (holds_any(tally->mix, answer.causes)) lucky += tally->runs() - tally->failures;
  }
  const std::size_t failures = history.failures();
  return log_random(failures, history.trials().size() - failures) - log_random(failures, lucky) >
         std::log(most_flaky_random_odds) + log_prior(graph, answer);
}

// Whether the trials fit a flaky cause without this member nearly as well, given that fewer members are likelier.
bool may_be_needless(const DeltaGraph& graph, const History& history, const Set& part, std::size_t member) {
  std::size_t failures = 0;
  std::size_t others = 0;
  for (const Tally* tally : history.tallies()) {
    if (!part.is_subset_of(tally->mix)) continue;
    failures += tally->failures;
    others += tally->runs() - tally->failures;
  }
  return log_random(failures, others) > std::log(most_needless_odds * graph.weight(member));
}

// Each lucky miss of a flaky failure that is not yet known to be flaky adds a false member to a cause.
Round check_for_luck(const DeltaGraph& graph, const History& history, const Answer& answer) {
  Round round;
  for (const Set& cause : answer.causes) {
    const Indices roots = graph.roots(cause, answer.kept);
    std::size_t runs_wanted = roots.size() > 3 ? std::min(roots.size(), most_repeats) : 1;
    for (const std::size_t root : roots.size() > 1 ? roots : Indices{}) {
      const Tally& part = history.of(graph.without(cause, root));
      if (part.passes == 0) runs_wanted = std::max(runs_wanted, part_runs);
      if (part.runs() < part_runs && (part.passes == 0 || may_be_needless(graph, history, part.mix, root))) {
        round.trials.push_back({part.mix, true});
      }
    }
    if (history.of(cause).runs() < runs_wanted || !history.of(cause).confirmed) round.trials.push_back({cause, true});
  }
  return round;
}

// Nothing has contradicted itself, but a script that fails at random, whatever the mix, leads a search to some answer
// too. We add trials of the rarer verdict, which such a script is least likely to repeat.
Round rule_out_randomness(const DeltaGraph& graph, const History& history, const Answer& answer, std::size_t width) {
  const double limit = std::log(most_random_odds) + log_prior(graph, answer);
  std::size_t failures = history.failures();
  std::size_t others = history.trials().size() - failures;
  std::size_t fixed_runs = history.of(answer.fixed).runs();
  Indices cause_runs;
  for (const Set& cause : answer.causes) cause_runs.push_back(history.of(cause).runs());

  Round round;
  while (round.trials.size() < width && log_random(failures, others) > limit) {
    const auto least = std::min_element(cause_runs.begin(), cause_runs.end());
    const bool fix_done = fixed_runs >= most_repeats;
    if (*least < most_repeats && (failures <= others + 1 || fix_done)) {
      round.trials.push_back({answer.causes[least - cause_runs.begin()], true});
      ++*least;
      ++failures;
    } else if (!fix_done) {
      round.trials.push_back({answer.fixed, true});
      ++fixed_runs;
      ++others;
    } else {
      break;
    }
  }
  return round;
}

// The cause's failures, counting only those before which every control had run since the last that counted.
std::size_t controlled_failures(const History& history, const Set& cause, const std::vector<Set>& controls) {
  const Tally* const own = &history.of(cause);
  std::unordered_set<const Tally*> all;
  for (const Set& control : controls) all.insert(&history.of(control));
  std::unordered_set<const Tally*> due = all;
  std::size_t count = 0;
  for (const History::Entry& entry : history.trials()) {
    due.erase(entry.tally);
    if (entry.tally != own || entry.verdict != Verdict::fail || !due.empty()) continue;
    ++count;
    due = all;
  }
  return count;
}

// Runs causes and controls in random order, until every control has had its chance to fail beside every cause.
Round compare_with_controls(const DeltaGraph& graph, const History& history, const Answer& answer, std::size_t width) {
  const std::vector<Set> controls = controls_of(graph, history, answer);
  std::size_t control_runs = history.trials().size();
  for (const Set& control : controls) control_runs = std::min(control_runs, history.of(control).runs());

  std::vector<Set> pool;
  double turns_left = 0;  // through the whole pool
  for (const Set& cause : answer.causes) {
    const double rate = history.rate(cause);
    const double failures = static_cast<double>(controlled_failures(history, cause, controls));
    const double lacking = std::max(history.of(cause).confirmed ? 0.0 : 1.0, failures_to_confirm - failures);
    const double control_runs_lacking = failures_due / rate - static_cast<double>(control_runs);
    if (lacking > 0) pool.push_back(cause);
    turns_left = std::max({turns_left, lacking / rate, control_runs_lacking / control_share});
  }
  const double due = static_cast<double>(control_runs) * history.rate(answer.causes.front());
  if (turns_left <= 0 && due < most_failures_due && may_be_random(graph, history, answer)) {
    pool = answer.causes;
    turns_left = 1;
  }
  for (std::size_t share = 0; share < control_share; ++share) pool.insert(pool.end(), controls.begin(), controls.end());

  const double trials = std::ceil(turns_left) * static_cast<double>(pool.size());
  Round round{.rounds_left = trials / static_cast<double>(width)};
  while (round.trials.size() < std::min(width, static_cast<std::size_t>(2 * trials))) {
    round.trials.push_back({pool[draw(history.trials().size() + round.trials.size(), pool.size())], true});
  }
  return round;
}

}  // namespace

std::vector<Set> controls_of(const DeltaGraph& graph, const History& history, const Answer& answer) {
  std::vector<Set> controls{answer.fixed};
  const auto add = [&](const Set& mix) {
    const auto covers = [&](const Set& control) {
      return control == mix || (mix.is_subset_of(control) && history.of(control).passes > 0);
    };
    if (std::none_of(controls.begin(), controls.end(), covers)) controls.push_back(mix);
  };
  for (const Set& mix : answer.clear) add(mix);
  for (const Set& part : parts_of_causes(graph, answer)) add(part);
  return controls;
}

Round confirm(const DeltaGraph& graph, const History& history, const Answer& answer, std::size_t width) {
  if (history.flaky()) return compare_with_controls(graph, history, answer, width);
  const Round round = check_for_luck(graph, history, answer);
  return round.empty() ? rule_out_randomness(graph, history, answer, width) : round;
}

}  // namespace reprobox::search

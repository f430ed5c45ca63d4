#include "runner/search/by_rate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>

#include "runner/search/rate_tests.hpp"

namespace reprobox::search {
namespace {

// The sides count as equal once their rates clearly differ by less than this.
constexpr double least_difference_of_sides = 0.04;
// How often a cause is proposed before the search gives up.
constexpr std::size_t most_proposals = 5;
// A mix that was taken for failing by mistake seems to need all its deltas, and shrinking it would test each of them.
constexpr std::size_t most_mixes_to_classify = 30;

class RateSearch {
 public:
  RateSearch(const Problem& problem, const Oracle& oracle)
      : problem_(problem), graph_(problem), tests_(problem, oracle), suspects_(graph_.all()) {}

  Result run() {
    Result result = search();
    if (tests_.stopped()) result = {.reason = "the search was stopped before it had an answer", .stopped = true};
    if (result.status == Status::inconclusive) result.suspects = graph_.ordered(suspects_);
    result.flaky = tests_.history().flaky();
    result.rates = Rates{.good = all_runs(graph_.none()), .bad = all_runs(graph_.all())};
    for (const Indices& cause : result.causes)
      result.rates->causes.push_back(all_runs(to_set(applied(problem_, cause))));
    if (!result.fix.empty()) result.rates->fixed = all_runs(to_set(taken_back(problem_, result.fix)));
    return result;
  }

 private:
  Result search() {
    if (graph_.all().empty()) return {.status = Status::no_difference, .reason = "the two sides do not differ"};
    tests_.report(graph_.all().size(), 400);
    const Comparison sides = compare_with_good_side(graph_.all(), least_difference_of_sides);
    if (sides != Comparison::higher) return without_cause(sides);
    least_difference_ = std::max(estimate(graph_.all()) - estimate(graph_.none()), least_difference_of_sides) / 2;

    Result result{.status = Status::found};
    Set fixed = graph_.all();
    for (bool more = true; more;) {
      const std::optional<Set> cause = find_cause(fixed);
      if (!cause) break;
      result.causes.push_back(graph_.roots(*cause, graph_.none()));
      more = take_back(*cause, fixed) == Comparison::higher;
    }
    if (result.causes.empty() || compare(graph_.all(), fixed) != Comparison::higher) {
      return {.reason = "the bad side fails more often, but no cause of that held up in fresh runs"};
    }
    std::sort(result.causes.begin(), result.causes.end());
    result.fix = graph_.reversed().roots(~fixed, graph_.none());
    return result;
  }

  Result without_cause(Comparison sides) const {
    const Tally& bad = tests_.history().of(graph_.all());
    const Tally& good = tests_.history().of(graph_.none());
    if (sides == Comparison::unresolved) {
      const bool of_bad = bad.unresolved > good.unresolved;
      const Tally& side = of_bad ? bad : good;
      return {.status = of_bad ? Status::not_reproduced : Status::baseline_fails,
              .reason = fmt::format("the {} side failed in another way in {} of {} runs", of_bad ? "bad" : "good",
                                    side.unresolved, side.runs())};
    }
    if (bad.failures + good.failures == 0) {
      return {.status = Status::not_reproduced,
              .reason = fmt::format("the bad side did not show the failure in {} runs", bad.runs())};
    }
    return {.reason = fmt::format("the bad side was not shown to fail more often: it failed in {} of {} runs, and the "
                                  "good side in {} of {}",
                                  bad.failures, bad.failures + bad.passes, good.failures, good.failures + good.passes)};
  }

  // `failing` fails more often than the good side.
  std::optional<Set> find_cause(Set failing) {
    for (std::size_t proposals = 0; proposals < most_proposals && !tests_.stopped(); ++proposals) {
      suspects_ = failing;
      const auto [proposed, minimal] = shrink_by_rate(problem_, failing, levels(failing), false);
      if (proposed != failing && compare(proposed, graph_.none()) != Comparison::higher) continue;
      if (minimal) return without_needless_members(proposed);
      failing = proposed;
    }
    return std::nullopt;
  }

  // A member is needless if the rest fails as often without it, or is a cause by itself.
  std::optional<Set> without_needless_members(const Set& cause) {
    if (!tests_.stopped()) suspects_ = cause;
    for (const std::size_t root : graph_.roots(cause, graph_.none())) {
      const Set rest = graph_.without(cause, root);
      if (rest.none()) continue;
      const Comparison by_itself = compare(rest, graph_.none());
      if (by_itself == Comparison::higher) return without_needless_members(rest);
      if (by_itself == Comparison::not_higher && compare(cause, rest) != Comparison::higher) return std::nullopt;
    }
    return cause;
  }

  // Takes one member of the cause out of `mix`, and compares what is left with the good side.
  Comparison take_back(const Set& cause, Set& mix) {
    for (const std::size_t root : graph_.roots(cause, graph_.none())) {
      const Set rest = graph_.without(mix, root);
      const Comparison left = rest.none() ? Comparison::not_higher : compare_with_good_side(rest, least_difference_);
      if (left == Comparison::unresolved) continue;
      mix = rest;
      return left;
    }
    // Other deltas cannot stay without the cause. Seen from the bad side, finding them is shrinking too.
    Problem from_bad{.priors = problem_.priors, .needs = std::vector<Indices>(mix.size())};
    for (std::size_t delta = 0; delta < problem_.needs.size(); ++delta) {
      for (const std::size_t needed : problem_.needs[delta]) from_bad.needs[needed].push_back(delta);
    }
    mix &= ~shrink_by_rate(from_bad, graph_.all(), levels(mix), true).first;
    return Comparison::not_higher;
  }

  // A subset of `from` that fails at the high rate or, with `taking_back`, whose absence gives the low rate, and
  // whether it is minimal. A mix that is classified both ways ends the shrinking: its rate lies between the levels.
  std::pair<Set, bool> shrink_by_rate(const Problem& deltas, const Set& from, const Levels& rates, bool taking_back) {
    const Problem problem{.priors = deltas.priors,
                          .needs = deltas.needs,
                          .known = {{to_mix(from), Verdict::fail}, {to_mix(graph_.none()), Verdict::pass}}};
    std::unordered_map<Mix, Verdict> verdicts{{to_mix(from), Verdict::fail}};
    std::size_t classified = 0;
    const Shrunk shrunk = shrink_failure(problem, [&](std::span<const Probe> probes, const Progress& progress) {
      const Mix& mix = probes.front().mix;
      tests_.report(progress.suspects, (3 * progress.rounds_left + 40) / (rates.high - rates.low));
      Verdict verdict = tests_.classify(taking_back ? ~to_set(mix) : to_set(mix), rates);
      if (taking_back && verdict != Verdict::unresolved)
        verdict = verdict == Verdict::pass ? Verdict::fail : Verdict::pass;
      const bool agrees = verdicts.try_emplace(mix, verdict).first->second == verdict;
      const bool goes_on = agrees && !tests_.stopped() && ++classified < most_mixes_to_classify;
      return goes_on ? std::vector{verdict} : std::vector<Verdict>();
    });
    return {to_set(applied(problem, shrunk.deltas)), shrunk.minimal};
  }

  // `higher` starts a search for a cause, which is long if there is none. So it must come out twice, and the second
  // test also sharpens the estimates of both rates.
  Comparison compare_with_good_side(const Set& mix, double least_difference) {
    const Comparison first = tests_.compare(mix, graph_.none(), least_difference);
    return first == Comparison::higher ? tests_.compare(mix, graph_.none(), least_difference) : first;
  }

  Comparison compare(const Set& mix, const Set& control) { return tests_.compare(mix, control, least_difference_); }

  // Laplace's estimate, which is never 0 or 1.
  double estimate(const Set& mix) const {
    const Rate rate = tests_.rate(mix);
    return static_cast<double>(rate.failures + 1) / static_cast<double>(rate.runs + 2);
  }

  // A test that stops on a clear difference overstates it, so the high level is taken a little lower.
  Levels levels(const Set& failing) const {
    const double low = std::min(estimate(graph_.none()), 1 - 2 * least_difference_of_sides);
    const double high = std::max(estimate(failing), low + least_difference_of_sides);
    return {low, high - (high - low) / 8};
  }

  Rate all_runs(const Set& mix) const {
    const Tally& tally = tests_.history().of(mix);
    return rate_of(tally.failures, tally.failures + tally.passes);
  }

  const Problem& problem_;
  DeltaGraph graph_;
  RateTests tests_;
  Set suspects_;
  double least_difference_ = 0;  // half of that between the sides
};

}  // namespace

Result find_causes_by_rate(const Problem& problem, const Oracle& oracle) { return RateSearch(problem, oracle).run(); }

}  // namespace reprobox::search

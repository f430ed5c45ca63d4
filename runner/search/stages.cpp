#include "runner/search/stages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runner/search/fix.hpp"
#include "runner/search/flakiness.hpp"
#include "runner/search/shrink.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::search {
namespace {

// How often an end is run while it is never anything but unresolved.
constexpr std::size_t unresolved_bad_runs = 5;
constexpr std::size_t unresolved_good_runs = 2;
// "Any ten of these hundred" has too many causes to list.
constexpr std::size_t most_overlapping_causes = 8;

Result ended(Status status, std::string reason) { return {.status = status, .reason = std::move(reason)}; }

// The failing mixes that we shrink to causes: all, unless too many of them overlap.
std::vector<Set> worth_shrinking(const std::vector<Set>& failing, const Set& kept) {
  std::vector<Set> chosen;
  Set seen(kept.size());
  std::size_t overlapping = 0;
  for (const Set& mix : failing) {
    if (mix.intersects(seen) && ++overlapping > most_overlapping_causes) break;
    seen |= mix - kept;
    chosen.push_back(mix);
  }
  return chosen;
}

}  // namespace

Stages::Stages(const Problem& problem, const DeltaGraph& graph, const DeltaGraph& reversed, const History& history)
    : history_(history),
      graph_(graph),
      reversed_(reversed),
      width_(std::max<std::size_t>(problem.width, 1)),
      tries_(std::max<std::size_t>(problem.tries, 1)),
      extra_runs_{problem.confirm, problem.controls_elsewhere} {}

std::variant<Round, Result> Stages::toward_causes() const {
  if (graph_.all().empty()) return ended(Status::no_difference, "the two sides do not differ");
  const Tally& bad = history_.of(graph_.all());
  const Tally& good = history_.of(graph_.none());
  if (bad.failures == 0) {
    if (Round round = reproduce(); !round.empty()) return round;
    return ended(Status::not_reproduced,
                 bad.passes == 0 ? fmt::format("the bad side failed in another way in all {} runs", bad.runs())
                                 : fmt::format("the bad side did not show the failure in {} runs", bad.runs()));
  }
  if (good.runs() > good.unresolved) return explain(graph_.none());
  if (good.runs() < unresolved_good_runs) {
    const Indices all = graph_.ordered(graph_.all());
    return Round{{{graph_.none(), true}}, all, all.size(), rounds_to_find(std::vector(all.size(), 1.0), width_, 1)};
  }
  // The good side lacks something. Until some mix passes, the search for causes is also the search for one that does.
  const Tally* passing = least_passing();
  if (passing == nullptr) return explain(graph_.none());
  if (Round round = shrink_to_needs(passing->mix); !round.empty()) return round;
  return explain(passing->mix);
}

// `kept` serves as the good side.
std::variant<Round, Result> Stages::explain(const Set& kept) const {
  if (const Tally& good = history_.of(kept); good.failures > 0) {
    return Result{
        .status = Status::baseline_fails,
        .reason = fmt::format("the good side failed too, in {} of {}", good.failures, counted(good.runs(), "run")),
        .kept = to_indices(kept)};
  }
  Answer answer{kept};
  if (Round round = complete(answer); !round.empty()) {
    add_suspects(answer, round.suspects);
    if (!failure_is_gone(history_, tries_ + width_)) return round;
    Result result =
        ended(Status::inconclusive, fmt::format("the failure stopped showing, after {} in {} trials",
                                                counted(history_.failures(), "failure"), history_.trials().size()));
    result.suspects = round.suspects;
    return result;
  }
  if (answer.fixed.empty()) {
    return ended(Status::baseline_fails, "the good side fails in another way, and no mix of the two sides passes");
  }
  Result result{
      .status = Status::found, .kept = to_indices(kept), .fix = reversed_.roots(~answer.fixed, graph_.none())};
  for (const Set& cause : answer.causes) result.causes.push_back(graph_.roots(cause, kept));
  std::sort(result.causes.begin(), result.causes.end());
  return result;
}

// Fills the answer as far as the history allows. It stands if nothing is left to run and some mix passes.
Round Stages::complete(Answer& answer) const {
  const std::vector<Set> failing = history_.least_failing(answer.kept);
  answer.causes = worth_shrinking(failing, answer.kept);
  if (Round round = test_contradiction(history_, failing); !round.empty()) return round;
  for (const Set& cause : answer.causes) {
    if (Round round = try_overlaps(history_, answer, cause, width_); !round.empty()) return round;
    if (Round round = shrink_to_cause(answer.kept, cause); !round.empty()) return round;
  }

  // Any other cause lies within one of these mixes, and if there is none, each that passes is a fix.
  if (answer.causes.size() == failing.size()) answer.clear = largest_clear_mixes(graph_, answer.kept, answer.causes);
  Round unrun{.rounds_left = 1};
  for (const Set& mix : answer.clear) {
    if (history_.of(mix).runs() == 0) unrun.trials.push_back({mix, true});
  }
  const Tally* fixed = best_fixed(history_, answer.kept, failing);
  if (!unrun.empty() || fixed == nullptr) return unrun;

  answer.fixed = fixed->mix;
  if (Round round = shrink_to_fix(reversed_, history_, answer, failing, width_); !round.empty()) return round;
  if (Round round = confirm(graph_, history_, answer, width_); !round.empty()) return round;
  return extra_runs(graph_, history_, answer, extra_runs_, width_);
}

void Stages::add_suspects(const Answer& answer, Indices& suspects) const {
  Set others = graph_.none();
  for (const Set& cause : answer.causes) others |= cause - answer.kept;
  for (const std::size_t suspect : suspects) others.reset(suspect);
  for (const std::size_t delta : graph_.ordered(others)) suspects.push_back(delta);
}

std::pair<Round, Shrunk> Stages::toward_one_failure() const {
  const std::vector<Set> failing = history_.least_failing(graph_.none());
  if (failing.empty()) return {reproduce(), {to_indices(graph_.all())}};
  const Set& least = *std::min_element(failing.begin(), failing.end(),
                                       [](const Set& a, const Set& b) { return a.count() < b.count(); });
  Round round = test_contradiction(history_, {least});
  if (round.empty()) round = shrink_to_cause(graph_.none(), least);
  if (round.empty() && !history_.of(least).confirmed) round.trials.push_back({least, true});
  Shrunk shrunk{to_indices(least), round.empty()};
  for (const std::size_t root : shrunk.minimal ? graph_.roots(least, graph_.none()) : Indices{}) {
    if (history_.of(graph_.without(least, root)).passes == 0) shrunk.entangled.push_back(root);
  }
  return {failure_is_gone(history_, tries_ + width_) ? Round{} : round, shrunk};
}

Round Stages::reproduce() const {
  const Tally& bad = history_.of(graph_.all());
  const std::size_t most = bad.passes == 0 ? std::min(unresolved_bad_runs, tries_) : tries_;
  if (bad.runs() >= most) return {};
  Round round{.suspects = graph_.ordered(graph_.all()), .open = graph_.all().size()};
  round.trials.assign(bad.runs() == 0 ? 1 : std::min(width_, most - bad.runs()), {graph_.all(), true});
  if (bad.runs() == 0 && history_.of(graph_.none()).runs() == 0) round.trials.push_back({graph_.none(), true});
  round.rounds_left = static_cast<double>(most - bad.runs()) / static_cast<double>(width_);
  return round;
}

Round Stages::shrink_to_needs(const Set& passing) const {
  Shrinking shrinking{.graph = graph_, .kept = graph_.none(), .from = passing, .width = width_};
  for (const Tally* tally : history_.tallies()) {
    shrinking.samples.push_back({tally->mix, tally->passes, tally->runs() - tally->passes});
  }
  Round round = shrink(shrinking);
  round.suspects = graph_.ordered(graph_.all());
  return round;
}

Round Stages::shrink_to_cause(const Set& kept, const Set& failing) const {
  const bool doubted = history_.flaky();
  Shrinking shrinking{graph_, kept, failing, {}, doubted ? Misses::doubted : Misses::trusted, {}, width_};
  // Where `kept` itself is unresolved, that is the usual way to miss, and no reason to look closer.
  const bool kept_passes = history_.of(kept).passes > 0;
  for (const Tally* tally : history_.tallies()) {
    if (!kept.is_subset_of(tally->mix)) continue;
    shrinking.samples.push_back(
        {tally->mix, tally->failures, tally->runs() - tally->failures, kept_passes && tally->passes == 0});
  }
  Round round = shrink(shrinking);
  // The fix and the confirmation are still to come.
  const double confirming = doubted ? (1 + control_share) * failures_to_confirm / history_.rate(failing) : 1;
  round.rounds_left += 1 + (confirming + static_cast<double>(extra_runs_.count)) / static_cast<double>(width_);
  return round;
}

const Tally* Stages::least_passing() const {
  const Tally* least = nullptr;
  for (const Tally* tally : history_.tallies()) {
    if (tally->passes > 0 && (least == nullptr || tally->mix.count() < least->mix.count())) least = tally;
  }
  return least;
}

}  // namespace reprobox::search

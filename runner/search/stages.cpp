#include "runner/search/stages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runner/search/shrink.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::search {
namespace {

// How often an end is run while it is never anything but unresolved.
constexpr std::size_t unresolved_bad_runs = 5;
constexpr std::size_t unresolved_good_runs = 2;
// "Any ten of these hundred" has too many causes to list, and ten pairs have too many fixes to try.
constexpr std::size_t most_overlapping_causes = 8;
constexpr std::size_t most_clear_mixes = 16;
// What two failing mixes share is run this often while nothing is flaky.
constexpr std::size_t overlap_runs = 3;
// At its worst rate, a flaky failure repeats both verdicts of a contradiction this often once in 256 times.
constexpr std::size_t contradiction_repeats = 4;

Result ended(Status status, std::string reason) { return {.status = status, .reason = std::move(reason)}; }

// The failing mixes that we shrink to causes: all, unless too many of them overlap.
std::vector<Set> worth_shrinking(const std::vector<Set>& failing, const Set& floor) {
  std::vector<Set> chosen;
  Set seen(floor.size());
  std::size_t overlapping = 0;
  for (const Set& mix : failing) {
    if (mix.intersects(seen) && ++overlapping > most_overlapping_causes) break;
    seen |= mix - floor;
    chosen.push_back(mix);
  }
  return chosen;
}

}  // namespace

Stages::Stages(const Problem& problem, const Ledger& ledger)
    : ledger_(ledger),
      space_(problem),
      reversed_(space_.reversed()),
      width_(std::max<std::size_t>(problem.width, 1)),
      tries_(std::max<std::size_t>(problem.tries, 1)) {}

std::variant<Round, Result> Stages::toward_causes() const {
  if (space_.all().empty()) return ended(Status::no_difference, "the two sides do not differ");
  const Tally& bad = ledger_.of(space_.all());
  const Tally& good = ledger_.of(space_.none());
  if (bad.failures == 0) {
    if (Round round = reproduce(); !round.empty()) return round;
    return ended(Status::not_reproduced,
                 bad.passes == 0 ? fmt::format("the bad side failed in another way in all {} runs", bad.runs())
                                 : fmt::format("the bad side did not show the failure in {} runs", bad.runs()));
  }
  if (good.runs() > good.unresolved) return explain(space_.none());
  if (good.runs() < unresolved_good_runs) {
    const Indices all = space_.ordered(space_.all());
    return Round{{{space_.none(), true}}, all, all.size(), rounds_to_find(std::vector(all.size(), 1.0), width_, 1)};
  }
  // The good side lacks something. Until some mix passes, the search for causes is also the search for one that does.
  const Tally* passing = least_passing();
  if (passing == nullptr) return explain(space_.none());
  if (Round round = shrink_to_needs(passing->mix); !round.empty()) return round;
  return explain(passing->mix);
}

// `floor` serves as the good side.
std::variant<Round, Result> Stages::explain(const Set& floor) const {
  if (const Tally& good = ledger_.of(floor); good.failures > 0) {
    return Result{
        .status = Status::baseline_fails,
        .reason = fmt::format("the good side failed too, in {} of {}", good.failures, counted(good.runs(), "run")),
        .kept = to_indices(floor)};
  }
  Claim claim{floor};
  if (Round round = build(claim); !round.empty()) {
    add_suspects(claim, round.suspects);
    if (!failure_is_gone()) return round;
    Result result =
        ended(Status::inconclusive, fmt::format("the failure stopped showing, after {} in {} trials",
                                                counted(ledger_.failures(), "failure"), ledger_.history().size()));
    result.suspects = round.suspects;
    return result;
  }
  if (claim.fixed.empty()) {
    return ended(Status::baseline_fails, "the good side fails in another way, and no mix of the two sides passes");
  }
  Result result{
      .status = Status::found, .kept = to_indices(floor), .fix = reversed_.roots(~claim.fixed, space_.none())};
  for (const Set& cause : claim.causes) result.causes.push_back(space_.roots(cause, floor));
  std::sort(result.causes.begin(), result.causes.end());
  return result;
}

// Fills the claim as far as the ledger allows. It stands if nothing is left to run and some mix passes.
Round Stages::build(Claim& claim) const {
  const std::vector<Set> failing = ledger_.least_failing(claim.floor);
  claim.causes = worth_shrinking(failing, claim.floor);
  if (Round round = test_contradiction(failing); !round.empty()) return round;
  for (const Set& cause : claim.causes) {
    if (Round round = try_overlaps(claim, cause); !round.empty()) return round;
    if (Round round = shrink_to_cause(claim.floor, cause); !round.empty()) return round;
  }

  // Any other cause lies within one of these mixes, and if there is none, each that passes is a fix.
  if (claim.causes.size() == failing.size()) claim.clear = largest_clear_mixes(claim.floor, claim.causes);
  Round unrun{.rounds_left = 1};
  for (const Set& mix : claim.clear) {
    if (ledger_.of(mix).runs() == 0) unrun.trials.push_back({mix, true});
  }
  const Tally* fixed = best_fixed(claim.floor, failing);
  if (!unrun.empty() || fixed == nullptr) return unrun;

  claim.fixed = fixed->mix;
  if (Round round = shrink_to_fix(claim.floor, claim.fixed, failing); !round.empty()) return round;
  return confirm(space_, ledger_, claim, width_);
}

void Stages::add_suspects(const Claim& claim, Indices& suspects) const {
  Set others = space_.none();
  for (const Set& cause : claim.causes) others |= cause - claim.floor;
  for (const std::size_t suspect : suspects) others.reset(suspect);
  for (const std::size_t delta : space_.ordered(others)) suspects.push_back(delta);
}

std::pair<Round, Shrunk> Stages::toward_one_failure() const {
  const std::vector<Set> failing = ledger_.least_failing(space_.none());
  if (failing.empty()) return {reproduce(), {to_indices(space_.all())}};
  const Set& least = *std::min_element(failing.begin(), failing.end(),
                                       [](const Set& a, const Set& b) { return a.count() < b.count(); });
  Round round = test_contradiction({least});
  if (round.empty()) round = shrink_to_cause(space_.none(), least);
  if (round.empty() && !ledger_.of(least).confirmed) round.trials.push_back({least, true});
  const Shrunk shrunk{to_indices(least), round.empty()};
  return {failure_is_gone() ? Round{} : round, shrunk};
}

Round Stages::reproduce() const {
  const Tally& bad = ledger_.of(space_.all());
  const std::size_t most = bad.passes == 0 ? std::min(unresolved_bad_runs, tries_) : tries_;
  if (bad.runs() >= most) return {};
  Round round{.suspects = space_.ordered(space_.all()), .open = space_.all().size()};
  round.trials.assign(bad.runs() == 0 ? 1 : std::min(width_, most - bad.runs()), {space_.all(), true});
  if (bad.runs() == 0 && ledger_.of(space_.none()).runs() == 0) round.trials.push_back({space_.none(), true});
  round.rounds_left = static_cast<double>(most - bad.runs()) / static_cast<double>(width_);
  return round;
}

Round Stages::shrink_to_needs(const Set& passing) const {
  Shrinking shrinking{.space = space_, .floor = space_.none(), .from = passing, .width = width_};
  for (const Tally* tally : ledger_.tallies()) {
    shrinking.samples.push_back({tally->mix, tally->passes, tally->runs() - tally->passes});
  }
  Round round = shrink(shrinking);
  round.suspects = space_.ordered(space_.all());
  return round;
}

Round Stages::shrink_to_cause(const Set& floor, const Set& failing) const {
  const bool doubted = ledger_.flaky();
  Shrinking shrinking{space_, floor, failing, {}, doubted ? Misses::doubted : Misses::presumed, {}, width_};
  // Where the floor itself is unresolved, that is the usual way to miss, and no reason to look closer.
  const bool floor_passes = ledger_.of(floor).passes > 0;
  for (const Tally* tally : ledger_.tallies()) {
    if (!floor.is_subset_of(tally->mix)) continue;
    shrinking.samples.push_back(
        {tally->mix, tally->failures, tally->runs() - tally->failures, floor_passes && tally->passes == 0});
  }
  Round round = shrink(shrinking);
  // The fix and the confirmation are still to come.
  round.rounds_left += 1 + (doubted ? (1 + control_share) * failures_to_confirm / ledger_.rate(failing) : 1) /
                               static_cast<double>(width_);
  return round;
}

// Before we believe in another cause, we rule out the simpler story: what it shares with an earlier one is the whole
// cause, and passed by luck. If they share only the floor, that story is a good side that fails too.
Round Stages::try_overlaps(const Claim& claim, const Set& later) const {
  const std::vector<Set>& causes = claim.causes;
  const bool doubted = ledger_.flaky();
  Round round{.rounds_left = 1};
  for (const Set& earlier : causes) {
    if (earlier == later || !round.empty()) break;
    const Set shared = earlier & later;
    if (shared == claim.floor && !doubted && causes.size() < 3) continue;
    const std::size_t runs = ledger_.of(shared).runs();
    const double rate = static_cast<double>(ledger_.failures()) / static_cast<double>(ledger_.history().size() - runs);
    const auto wanted =
        doubted ? static_cast<std::size_t>(failures_due * std::sqrt(causes.size() - 1) / rate) : overlap_runs;
    if (runs < wanted) round.trials.assign(std::min(wanted - runs, width_), {shared, true});
  }
  return round;
}

// Mostly done at once. It has work where taking back just the causes is unresolved, or where causes are left unlisted.
Round Stages::shrink_to_fix(const Set& floor, const Set& passing, const std::vector<Set>& failing) const {
  Shrinking shrinking{.space = reversed_, .floor = space_.none(), .from = ~passing, .width = width_};
  for (const Set& mix : failing) shrinking.barred.push_back(~mix);
  for (const Tally* tally : ledger_.tallies()) {
    if (!floor.is_subset_of(tally->mix)) continue;
    const bool holds_cause = holds_any(tally->mix, failing);
    const bool hit = !holds_cause && tally->passes > 0;
    shrinking.samples.push_back({~tally->mix, hit ? 1U : 0U, hit ? 0U : 1U, !hit && !holds_cause});
  }
  Round round = shrink(shrinking);
  for (Round::Trial& trial : round.trials) trial.mix.flip();
  round.suspects.clear();
  return round;
}

// A mix that holds a failing one has passed. Either the failure is flaky, or some delta masks it. Only repeats tell.
Round Stages::test_contradiction(const std::vector<Set>& failing) const {
  if (ledger_.flaky()) return {};
  const Tally* passed = nullptr;
  std::size_t failed_again = 0;
  for (const Tally* tally : ledger_.tallies()) {
    if (passed == nullptr && tally->passes > 0 && holds_any(tally->mix, failing)) passed = tally;
    if (tally->failures > 0) failed_again += tally->failures - 1;
  }
  if (passed == nullptr) return {};
  const Set& failed =
      *std::find_if(failing.begin(), failing.end(), [&](const Set& mix) { return mix.is_subset_of(passed->mix); });
  Round round{.rounds_left = 1};
  for (std::size_t passed_again = passed->runs() - 1; std::min(passed_again, failed_again) < contradiction_repeats;) {
    const bool failures_turn = failed_again <= passed_again;
    round.trials.push_back({failures_turn ? failed : passed->mix, false});
    ++(failures_turn ? failed_again : passed_again);
  }
  return round;
}

bool Stages::failure_is_gone() const {
  const auto& history = ledger_.history();
  const auto failed = [](const Ledger::Entry& entry) { return entry.verdict == Verdict::fail; };
  const std::size_t through_last_failure = history.rend() - std::find_if(history.rbegin(), history.rend(), failed);
  // The runs of the bad side that came before the search tell how rare the failure is, not that it has gone.
  const auto is_mix = [&](const Ledger::Entry& entry) { return entry.tally->mix != space_.all(); };
  const std::size_t before_search = std::find_if(history.begin(), history.end(), is_mix) - history.begin();
  const std::size_t wet = std::max(through_last_failure, before_search);
  const std::size_t dry = history.size() - wet;
  const std::size_t usual_gap = wet / ledger_.failures();
  return ledger_.flaky() && dry > 4 * (tries_ + width_) + 12 * usual_gap;
}

// Takes one root of each cause off the bad side, in every way that no other way improves on.
std::vector<Set> Stages::largest_clear_mixes(const Set& floor, const std::vector<Set>& causes) const {
  std::vector<Set> mixes{space_.all()};
  for (const Set& cause : causes) {
    std::vector<Set> clear;
    for (const Set& mix : mixes) {
      if (!cause.is_subset_of(mix)) {
        clear.push_back(mix);
        continue;
      }
      for (const std::size_t root : space_.roots(cause, floor)) clear.push_back(space_.without(mix, root));
    }
    std::stable_sort(clear.begin(), clear.end(), [](const Set& a, const Set& b) { return a.count() > b.count(); });
    mixes.clear();
    for (const Set& mix : clear) {
      const auto covers = [&](const Set& larger) { return mix.is_subset_of(larger); };
      if (mixes.size() < most_clear_mixes && std::none_of(mixes.begin(), mixes.end(), covers)) mixes.push_back(mix);
    }
  }
  return mixes;
}

const Tally* Stages::least_passing() const {
  const Tally* least = nullptr;
  for (const Tally* tally : ledger_.tallies()) {
    if (tally->passes > 0 && (least == nullptr || tally->mix.count() < least->mix.count())) least = tally;
  }
  return least;
}

// The largest mix that passed and holds no failing mix. Ties go by the deltas' indices, so that priors have no say.
const Tally* Stages::best_fixed(const Set& floor, const std::vector<Set>& failing) const {
  const auto rank = [](const Tally* tally) {
    return std::pair<std::size_t, const Set&>(tally->mix.count(), tally->mix);
  };
  const Tally* best = nullptr;
  for (const Tally* tally : ledger_.tallies()) {
    if (tally->passes == 0 || !floor.is_subset_of(tally->mix) || holds_any(tally->mix, failing)) continue;
    if (best == nullptr || rank(best) < rank(tally)) best = tally;
  }
  return best;
}

}  // namespace reprobox::search

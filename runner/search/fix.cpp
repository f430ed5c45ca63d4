#include "runner/search/fix.hpp"

#include <algorithm>

#include "runner/search/shrink.hpp"

namespace reprobox::search {
namespace {

// Ten causes of two members each have too many fixes to try.
constexpr std::size_t most_clear_mixes = 16;

}  // namespace

std::vector<Set> largest_clear_mixes(const DeltaGraph& graph, const Set& kept, const std::vector<Set>& causes) {
  std::vector<Set> mixes{graph.all()};
  for (const Set& cause : causes) {
    std::vector<Set> clear;
    for (const Set& mix : mixes) {
      if (!cause.is_subset_of(mix)) {
        clear.push_back(mix);
        continue;
      }
      for (const std::size_t root : graph.roots(cause, kept)) clear.push_back(graph.without(mix, root));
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

const Tally* best_fixed(const History& history, const Set& kept, const std::vector<Set>& failing) {
  const auto rank = [](const Tally* tally) {
    return std::pair<std::size_t, const Set&>(tally->mix.count(), tally->mix);
  };
  const Tally* best = nullptr;
  for (const Tally* tally : history.tallies()) {
    if (tally->passes == 0 || !kept.is_subset_of(tally->mix) || holds_any(tally->mix, failing)) continue;
    if (best == nullptr || rank(best) < rank(tally)) best = tally;
  }
  return best;
}

Round shrink_to_fix(const DeltaGraph& reversed, const History& history, const Answer& answer,
                    const std::vector<Set>& failing, std::size_t width) {
  Shrinking shrinking{.graph = reversed, .kept = reversed.none(), .from = ~answer.fixed, .width = width};
  for (const Set& mix : failing) shrinking.barred.push_back(~mix);
  for (const Tally* tally : history.tallies()) {
    if (!answer.kept.is_subset_of(tally->mix)) continue;
    const bool holds_cause = holds_any(tally->mix, failing);
    const bool hit = !holds_cause && tally->passes > 0;
    shrinking.samples.push_back({~tally->mix, hit ? 1U : 0U, hit ? 0U : 1U, !hit && !holds_cause});
  }
  Round round = shrink(shrinking);
  for (Round::Trial& trial : round.trials) trial.mix.flip();
  round.suspects.clear();
  return round;
}

}  // namespace reprobox::search

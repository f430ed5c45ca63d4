#include "runner/search/history.hpp"

#include <algorithm>

namespace reprobox::search {

History::History(const std::vector<Observation>& known) {
  for (const Observation& observation : known) add(to_set(observation.mix), observation.verdict, observation.hurried);
}

void History::add(const Set& mix, Verdict verdict, bool hurried) {
  const auto [place, is_new] = by_mix_.try_emplace(mix, Tally{mix});
  Tally& tally = place->second;
  if (is_new) tallies_.push_back(&tally);
  trials_.push_back({&tally, verdict, hurried});
  tally.add(verdict);
  if (verdict == Verdict::fail) {
    ++failures_;
    tally.confirmed |= !hurried;
  }
}

const Tally& History::of(const Set& mix) const {
  const auto place = by_mix_.find(mix);
  return place == by_mix_.end() ? never_run_ : place->second;
}

bool History::flaky() const {
  return std::any_of(tallies_.begin(), tallies_.end(),
                     [](const Tally* tally) { return tally->failures > 0 && tally->failures < tally->runs(); });
}

double History::rate(const Set& failing) const {
  std::size_t failures = 0;
  std::size_t runs = 1;
  for (const Tally* tally : tallies_) {
    if (!failing.is_subset_of(tally->mix)) continue;
    failures += tally->failures;
    runs += tally->runs();
  }
  return static_cast<double>(failures) / static_cast<double>(runs);
}

std::vector<Set> History::least_failing(const Set& kept) const {
  std::vector<Set> least;
  for (const Tally* tally : tallies_) {
    if (tally->failures == 0 || !kept.is_subset_of(tally->mix) || holds_any(tally->mix, least)) continue;
    std::erase_if(least, [&](const Set& larger) { return tally->mix.is_subset_of(larger); });
    least.push_back(tally->mix);
  }
  return least;
}

bool holds_any(const Set& mix, const std::vector<Set>& sets) {
  return std::any_of(sets.begin(), sets.end(), [&](const Set& set) { return set.is_subset_of(mix); });
}

}  // namespace reprobox::search

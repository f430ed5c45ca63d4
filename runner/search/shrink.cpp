#include "runner/search/shrink.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "runner/search/prefix_search.hpp"

namespace reprobox::search {
namespace {

// With doubted misses, how sure we must be of a member to look for the next, and of each in the end.
constexpr double sure_to_go_on = 0.4;
constexpr double sure_to_finish = 0.95;
constexpr std::size_t most_entangled_subsets = 100;

Round find_members(const Shrinking& in, double sure) {
  for (PrefixSearch search(in); !search.done(); search.accept_last()) {
    if (Round round = search.next_round(sure); !round.empty()) return round;
  }
  return {};
}

// Deltas that break things when they are parted can only leave together, and one may hide a cause that it needs.
// So next to the members that surely matter, we try none, one or two of the others, and all but two.
std::vector<Set> entangled_subsets(const Shrinking& in, const Set& essential) {
  const Indices loose = in.graph.ordered(in.from - essential);
  std::vector<Set> subsets{essential};
  for (const std::size_t delta : loose) subsets.push_back(in.graph.with(essential, delta));
  for (std::size_t a = 0; a < loose.size(); ++a) {
    for (std::size_t b = 0; b < a && subsets.size() < most_entangled_subsets; ++b) {
      subsets.push_back(in.graph.with(subsets[a + 1], loose[b]));
      subsets.push_back(in.graph.without(in.graph.without(in.from, loose[a]), loose[b]));
    }
  }
  return subsets;
}

// The prefix search believes that the subsets of a miss also miss. Here the ones that matter are run.
Round check_members(const Shrinking& in) {
  std::unordered_map<Set, bool> unresolved;
  for (const Sample& sample : in.samples) unresolved.emplace(sample.set, sample.unresolved);

  Round round{.suspects = in.graph.roots(in.from, in.kept), .rounds_left = 1};
  round.open = round.suspects.size();
  std::unordered_set<Set> asked;
  const auto ask = [&](const Set& set) {
    const auto bars = [&](const Set& barred) { return set.is_subset_of(barred); };
    if (unresolved.contains(set) || std::any_of(in.barred.begin(), in.barred.end(), bars)) return;
    if (round.trials.size() < in.width && asked.insert(set).second) round.trials.push_back({set, true});
  };

  Set essential = in.kept;
  for (const std::size_t root : round.suspects) {
    const Set rest = in.graph.without(in.from, root);
    ask(rest);
    const auto sample = unresolved.find(rest);
    if (sample == unresolved.end() || !sample->second) essential = in.graph.with(essential, root);
  }
  if (round.empty()) {
    for (const Set& subset : entangled_subsets(in, essential)) ask(subset);
  }
  return round;
}

}  // namespace

Round shrink(const Shrinking& shrinking) {
  // With one delta left, the only question is whether `kept` hits too, and a search for causes asks that in the end.
  if ((shrinking.from - shrinking.kept).count() > 1) {
    if (Round round = find_members(shrinking, sure_to_go_on); !round.empty()) return round;
    if (shrinking.misses == Misses::doubted) {
      if (Round round = find_members(shrinking, sure_to_finish); !round.empty()) return round;
    }
  }
  return check_members(shrinking);
}

}  // namespace reprobox::search

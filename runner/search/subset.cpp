// Finds a minimal failing subset of one delta's parts.
//
// The ordinary shrinking takes an unresolved mix for a pass. That costs little while such mixes are rare, but the lines
// of a file can often only leave together, as a block or a pair of brackets, and it would keep them all. So after a few
// unresolved trials we sweep over the parts from the first to the last, and try to drop a stretch that starts at each.
// A stretch whose removal is unresolved is made one part longer, a few times. One that can go is followed by a stretch
// twice as long. Sweeps repeat until one drops nothing, and the ordinary shrinking has the last word.
#include <algorithm>
#include <optional>
#include <utility>

#include "runner/search/round.hpp"

namespace reprobox::search {
namespace {

constexpr std::size_t unresolved_before_sweeps = 8;
// How many lengths of a stretch are tried while its removal is unresolved.
constexpr std::size_t stretch_lengths = 8;

// A mix that was run is looked up, not run again, so a resumed search retraces its sweeps without a trial.
class Sweeps {
 public:
  Sweeps(const Problem& problem, const Oracle& oracle, Set failing)
      : problem_(problem), oracle_(oracle), graph_(problem), history_(problem.known), failing_(std::move(failing)) {}

  void run() {
    for (Set before; before != failing_ && !stopped_;) {
      before = failing_;
      for (std::size_t start = 0; start < failing_.size() && !stopped_; ++start) drop_from(start);
    }
  }

 private:
  // Drops stretches that begin at the first member from `start` on, until that member has to stay.
  void drop_from(std::size_t start) {
    if (!failing_.test(start)) return;
    for (std::size_t length = 1; length > 0 && !stopped_;) {
      const std::size_t dropped = drop_stretch(start, length);
      // A single part that cannot go is tried again by the caller, as the start of its own stretches.
      length = dropped > 0 ? 2 * dropped : length / 4;
    }
  }

  // How many members left, which is `length` or a few more, or none.
  std::size_t drop_stretch(std::size_t start, std::size_t length) {
    const std::vector<Set> mixes = without_stretches(start, length);
    for (auto mix = mixes.begin(); mix != mixes.end(); ++mix) {
      if (history_.of(*mix).runs() == 0) run_unknown({mix, mixes.end()});
      const Tally& tally = history_.of(*mix);
      if (tally.failures > 0) return std::exchange(failing_, *mix).count() - mix->count();
      if (tally.passes > 0 || stopped_) break;
    }
    return 0;
  }

  // The failing mix without `length` members from `start` on, without one more, and so on.
  std::vector<Set> without_stretches(std::size_t start, std::size_t length) const {
    std::vector<Set> mixes;
    Set mix = failing_;
    std::size_t taken = 0;
    for (std::size_t part = start; part < mix.size() && mixes.size() < stretch_lengths; ++part) {
      if (!mix.test(part)) continue;
      mix = graph_.without(std::move(mix), part);
      if (++taken >= length) mixes.push_back(mix);
    }
    if (mixes.empty() && taken > 0) mixes.push_back(mix);
    return mixes;
  }

  void run_unknown(std::span<const Set> mixes) {
    Round round{.open = failing_.count(), .rounds_left = static_cast<double>(failing_.count())};
    for (const Set& mix : mixes) {
      if (history_.of(mix).runs() == 0) round.trials.push_back({mix, false});
    }
    stopped_ = !run_round(round, problem_, oracle_, history_);
  }

  const Problem& problem_;
  const Oracle& oracle_;
  DeltaGraph graph_;
  History history_;
  Set failing_;
  bool stopped_ = false;
};

// The smallest mix that had failed when the sweeps became due, or none if they are not due.
std::optional<Set> start_of_sweeps(const std::vector<Observation>& trials) {
  std::optional<Set> least;
  std::size_t unresolved = 0;
  for (const Observation& trial : trials) {
    if (trial.verdict == Verdict::unresolved && ++unresolved == unresolved_before_sweeps) return least;
    if (trial.verdict != Verdict::fail) continue;
    if (Set mix = to_set(trial.mix); !least || mix.count() < least->count()) least = std::move(mix);
  }
  return std::nullopt;
}

}  // namespace

Shrunk find_subset(const Problem& problem, const Oracle& oracle) {
  Problem logged = problem;
  const std::size_t parts = problem.priors.size();
  logged.known.insert(logged.known.begin(), {{Mix(parts, true), Verdict::fail}, {Mix(parts, false), Verdict::pass}});
  bool stopped = false;
  const Oracle logging = [&](std::span<const Probe> probes, const Progress& progress) {
    std::vector<Verdict> verdicts = stopped ? std::vector<Verdict>() : oracle(probes, progress);
    stopped = verdicts.size() < probes.size();
    for (std::size_t i = 0; i < std::min(verdicts.size(), probes.size()); ++i) {
      logged.known.push_back({probes[i].mix, verdicts[i], !probes[i].confirms});
    }
    return verdicts;
  };

  Shrunk shrunk = shrink_failure(logged, [&](std::span<const Probe> probes, const Progress& progress) {
    return start_of_sweeps(logged.known) ? std::vector<Verdict>() : logging(probes, progress);
  });
  const std::optional<Set> start = start_of_sweeps(logged.known);
  if (!start) return shrunk;
  Sweeps(logged, logging, *start).run();
  const bool swept = !stopped;
  shrunk = shrink_failure(logged, logging);
  return swept ? shrunk : Shrunk{shrunk.deltas};
}

}  // namespace reprobox::search

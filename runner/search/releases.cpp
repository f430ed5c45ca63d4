#include "runner/search/releases.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "runner/search/confirm.hpp"

namespace reprobox::search {
namespace {

// How sure we must be of the first bad release of a flaky failure before we compare it with the one before.
constexpr double sure_of_release = 0.8;
// A release may fail less reliably than the bad end. One that fails 70% of its runs passes this many once in 120 times.
constexpr std::size_t runs_of_last_good = 4;

class Walker {
 public:
  explicit Walker(const Walk& walk) : walk_(walk), tallies_(std::max<std::size_t>(walk.releases, 2)) {
    for (const ReleaseTrial& trial : walk.known) add(trial);
  }

  void add(const ReleaseTrial& trial) {
    trials_.push_back(trial);
    Tally& tally = tallies_.at(trial.release);
    ++(trial.verdict == Verdict::pass   ? tally.passes
       : trial.verdict == Verdict::fail ? tally.failures
                                        : tally.unresolved);
  }

  // A failure is proof, so this only ever moves down. The good end is taken on trust.
  std::size_t first_bad() const {
    const auto failed = [](const Tally& tally) { return tally.failures > 0; };
    return std::find_if(tallies_.begin() + 1, tallies_.end() - 1, failed) - tallies_.begin();
  }

  // The newest release before that one which passed. While a flaky walk is not done, a pass clears nothing.
  std::size_t last_good(bool done) const {
    std::size_t release = done || !flaky() ? first_bad() - 1 : 0;
    while (release > 0 && tallies_[release].passes == 0) --release;
    return release;
  }

  Indices next_round() const {
    // The releases that may be the first bad one, and how likely each is. Unresolved ones are left out.
    const std::size_t bad = first_bad();
    Indices releases{bad};
    std::vector<double> masses{1};
    double likelihood = 1;
    for (std::size_t release = bad - 1; release > 0; --release) {
      const Tally& tally = tallies_[release];
      if (tally.unresolved > 0 && tally.passes == 0) continue;
      likelihood *= std::pow(1 - rate(), tally.passes);
      releases.push_back(release);
      masses.push_back(likelihood);
    }
    std::reverse(releases.begin(), releases.end());
    std::reverse(masses.begin(), masses.end());
    if (flaky() && masses.back() > sure_of_release * std::accumulate(masses.begin(), masses.end(), 0.0)) {
      return compare(last_good(true), bad);
    }
    Indices round = cuts(masses, width(), flaky());
    for (std::size_t& place : round) place = releases[place];
    return round.empty() && !flaky() ? check_for_luck(last_good(true)) : round;
  }

  // Whether the failure has stopped showing.
  bool dry() const {
    const auto failed = [](const ReleaseTrial& trial) { return trial.verdict == Verdict::fail; };
    const auto since = std::find_if(trials_.rbegin(), trials_.rend(), failed) - trials_.rbegin();
    return flaky() && static_cast<double>(since) > 100 / walk_.rate + 4 * static_cast<double>(width());
  }

 private:
  std::size_t width() const { return std::max<std::size_t>(walk_.width, 1); }

  // A pass after the first bad release may be a fix that was undone later. Only one release's own runs show a flake.
  bool flaky() const {
    const auto mixed = [](const Tally& tally) { return tally.failures > 0 && tally.passes > 0; };
    return walk_.rate < 1 || std::any_of(tallies_.begin(), tallies_.end(), mixed);
  }

  double rate() const { return flaky() ? std::min(walk_.rate, 0.8) : 1; }

  // The boundary rests on this release's passes alone. A failure here shows a flake and reopens the walk.
  Indices check_for_luck(std::size_t good) const {
    const std::size_t runs = tallies_[good].runs();
    Indices round;
    if (good > 0 && runs < runs_of_last_good) round.assign(std::min(width(), runs_of_last_good - runs), good);
    return round;
  }

  // As for a cause: both releases in random order, until the bad one has failed often enough and the other never.
  Indices compare(std::size_t good, std::size_t bad) const {
    if (good == 0) return {};
    double count = 0;
    bool controlled = false;
    for (const ReleaseTrial& trial : trials_) {
      controlled |= trial.release == good;
      if (trial.release == bad && trial.verdict == Verdict::fail && std::exchange(controlled, false)) ++count;
    }
    Indices round;
    const double useful = 2 * (1 + control_share) * failures_to_confirm / rate();
    const bool done =
        count >= failures_to_confirm && static_cast<double>(tallies_[good].runs()) * rate() >= failures_due;
    while (!done && round.size() < std::min(width(), static_cast<std::size_t>(useful))) {
      round.push_back(draw(trials_.size() + round.size(), 1 + control_share) == 0 ? bad : good);
    }
    return round;
  }

  const Walk& walk_;
  std::vector<Tally> tallies_;
  std::vector<ReleaseTrial> trials_;
};

}  // namespace

Boundary walk_releases(const Walk& walk, const ReleaseOracle& oracle) {
  Walker walker(walk);
  for (bool going = true;;) {
    const Indices round = walker.next_round();
    if (round.empty() || !going || walker.dry())
      return {walker.last_good(round.empty()), walker.first_bad(), !round.empty()};
    const std::vector<Verdict> verdicts = oracle(round);
    for (std::size_t i = 0; i < std::min(verdicts.size(), round.size()); ++i) walker.add({round[i], verdicts[i]});
    going = verdicts.size() >= round.size();
  }
}

}  // namespace reprobox::search

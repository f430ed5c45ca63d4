#include "runner/search/flakiness.hpp"

#include <algorithm>
#include <cmath>

namespace reprobox::search {
namespace {

// What two failing mixes share is run this often while nothing is flaky.
constexpr std::size_t overlap_runs = 3;
// At its worst rate, a flaky failure repeats both verdicts of a contradiction this often once in 256 times.
constexpr std::size_t contradiction_repeats = 4;
// Hurried failures are set aside when a flaky failure would keep to them with a smaller chance than this.
constexpr double most_chance_of_flake = 0.001;
// A failure is gone after this many times the caller's patience, plus this many times the usual gap between failures.
constexpr std::size_t patiences_to_wait = 4;
constexpr std::size_t gaps_to_wait = 12;

// The trials at the end of the history that did not fail. The runs of the bad side that the history begins with are
// not counted: they tell how rare the failure is, not that it has gone.
std::size_t trials_since_failure(const std::vector<History::Entry>& trials) {
  const auto is_bad_side = [](const History::Entry& trial) { return trial.tally->mix.all(); };
  const auto search_begins = std::find_if_not(trials.begin(), trials.end(), is_bad_side);
  std::size_t count = 0;
  for (auto trial = search_begins; trial != trials.end(); ++trial)
    count = trial->verdict == Verdict::fail ? 0 : count + 1;
  return count;
}

// Fisher's exact test, of the hurried trials that held this mix against its own full ones.
bool fails_only_if_hurried(const History& history, const Tally& tally) {
  double hurried = 0;
  std::size_t full = 0;
  for (const History::Entry& trial : history.trials()) {
    if (!trial.hurried) {
      full += trial.tally == &tally ? 1 : 0;
    } else if (tally.mix.is_subset_of(trial.tally->mix) && trial.verdict != Verdict::unresolved) {
      if (trial.verdict == Verdict::pass) return false;
      ++hurried;
    }
  }
  double chance = 1;
  for (std::size_t run = 1; run <= full; ++run)
    chance *= static_cast<double>(run) / (hurried + static_cast<double>(run));
  return chance < most_chance_of_flake;
}

}  // namespace

Round test_contradiction(const History& history, const std::vector<Set>& failing) {
  if (history.flaky()) return {};
  const Tally* passed = nullptr;
  std::size_t failed_again = 0;
  for (const Tally* tally : history.tallies()) {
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

Round try_overlaps(const History& history, const Answer& answer, const Set& later, std::size_t width) {
  const std::vector<Set>& causes = answer.causes;
  const bool doubted = history.flaky();
  Round round{.rounds_left = 1};
  for (const Set& earlier : causes) {
    if (earlier == later || !round.empty()) break;
    const Set shared = earlier & later;
    if (shared == answer.kept && !doubted && causes.size() < 3) continue;
    const std::size_t runs = history.of(shared).runs();
    const double rate = static_cast<double>(history.failures()) / static_cast<double>(history.trials().size() - runs);
    const auto wanted =
        doubted ? static_cast<std::size_t>(failures_due * std::sqrt(causes.size() - 1) / rate) : overlap_runs;
    if (runs < wanted) round.trials.assign(std::min(wanted - runs, width), {shared, true});
  }
  return round;
}

bool hurried_failures_mislead(const History& history) {
  return std::ranges::any_of(history.tallies(), [&](const Tally* tally) {
    return tally->failures > 0 && tally->passes > 0 && !tally->confirmed && fails_only_if_hurried(history, *tally);
  });
}

bool failure_is_gone(const History& history, std::size_t patience) {
  const std::size_t waited = trials_since_failure(history.trials());
  const std::size_t usual_gap = (history.trials().size() - waited) / history.failures();
  return history.flaky() && waited > patiences_to_wait * patience + gaps_to_wait * usual_gap;
}

}  // namespace reprobox::search

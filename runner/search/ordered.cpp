// A binary search that keeps a tally only for the positions that were run. Those split the range into gaps of untried
// positions. Each round runs the middle of the largest gap between the last pass and the first failure, so it jumps
// over an unresolved stretch instead of stepping through it. Where some positions are likelier than the rest, it halves
// those first, and then tries the position just before the first of them that fails.
//
// With a flaky failure, a pass clears nothing for certain. Each position then has a weight, the chance of the passes
// seen at or after it if it were the first bad one, and a round splits the total weight. Once the first failing
// position holds most of it, that position and the last good one are run in random order, like a cause and its control.
#include "runner/search/ordered.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <utility>

#include "runner/search/confirm.hpp"

namespace reprobox::search {
namespace {

// The share of the weight that the first failing position must hold before it is compared with the last good one.
constexpr double sure_of_position = 0.8;

// Neighbouring positions that may each be the first bad one, and are equally likely to.
struct Gap {
  std::size_t first;
  std::size_t size;
  double weight_of_each;
  bool beside_skipped = false;

  double weight() const { return static_cast<double>(size) * weight_of_each; }

  // The position after `part` of `parts` equal parts, worked out so that it cannot overflow.
  std::size_t split(std::size_t part, std::size_t parts) const {
    return first + (size + 1) / parts * part + (size + 1) % parts * part / parts - 1;
  }
};

struct Stretch {
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t skipped = 0;
};

class OrderedSearch {
 public:
  explicit OrderedSearch(const OrderedProblem& problem)
      : problem_(problem),
        width_(std::max<std::size_t>(problem.width, 1)),
        first_bad_(std::max<std::size_t>(problem.positions, 2) - 1),
        flaky_(problem.rate < 1) {
    for (const PositionTrial& trial : problem.known) add(trial);
  }

  void add(const PositionTrial& trial) {
    trials_.push_back(trial);
    Tally& tally = tallies_[trial.position];
    tally.add(trial.verdict);
    // Finding out that a position must be skipped is no wait for the failure.
    if (tally.runs() > 1 || trial.verdict != Verdict::unresolved) ++waited_;
    if (trial.verdict == Verdict::fail) waited_ = 0;
    // A failure is proof, but position 0 is taken on trust.
    if (trial.verdict == Verdict::fail && trial.position > 0) first_bad_ = std::min(first_bad_, trial.position);
    // A pass after the first bad position may be a fix that was undone later. Only one position's own runs show a
    // flake.
    flaky_ |= tally.failures > 0 && tally.passes > 0;
  }

  Indices next_round() const {
    const std::vector<Gap> gaps = open_gaps();
    if (!flaky_) return gaps.empty() ? repeat_last_good() : split_range(gaps);
    // The first failing position has the weight 1.
    double total = 1;
    for (const Gap& gap : gaps) total += gap.weight();
    return 1 / total > sure_of_position ? compare_with_last_good() : split_weight(gaps, total);
  }

  bool failure_is_gone() const {
    // A boundary near the end of a large range is approached by passes alone, at about two due failures a halving.
    const double due = 100 + 2 * std::log2(static_cast<double>(first_bad_));
    return flaky_ && static_cast<double>(waited_) > due / rate() + 4 * static_cast<double>(width_);
  }

  Boundary boundary(bool done) const {
    const std::size_t good = done || !flaky_ ? last_pass() : 0;
    return {good, first_bad_, !done, skipped_after(good)};
  }

 private:
  double rate() const { return flaky_ ? std::min(problem_.rate, 0.8) : 1; }

  // The last position before the first bad one that has passed.
  std::size_t last_pass() const {
    std::size_t last = 0;
    for (const auto& [position, tally] : tallies_) {
      if (position < first_bad_ && tally.passes > 0) last = position;
    }
    return last;
  }

  Indices skipped_after(std::size_t good) const {
    Indices skipped;
    for (const auto& [position, tally] : tallies_) {
      if (position > good && position < first_bad_ && tally.passes == 0) skipped.push_back(position);
    }
    return skipped;
  }

  // Runs of `most_skipped` or more unresolved positions with no other trial between them.
  std::vector<Stretch> long_unresolved_stretches() const {
    std::vector<Stretch> stretches(1);
    for (const auto& [position, tally] : tallies_) {
      if (tally.unresolved < tally.runs()) {
        stretches.emplace_back();
        continue;
      }
      if (stretches.back().skipped++ == 0) stretches.back().first = position;
      stretches.back().last = position;
    }
    std::erase_if(stretches, [&](const Stretch& stretch) { return stretch.skipped < problem_.most_skipped; });
    return stretches;
  }

  // In rising order. A position that has passed is a gap of its own, for as long as a flaky failure leaves it in doubt.
  std::vector<Gap> open_gaps() const {
    const std::vector<Stretch> stretches = long_unresolved_stretches();
    const auto given_up = [&](std::size_t position) {
      return std::ranges::any_of(stretches,
                                 [&](const Stretch& in) { return position > in.first && position < in.last; });
    };
    std::vector<Gap> gaps;
    const auto add_gap = [&](const Gap& gap) {
      if (gap.weight() > 0 && !given_up(gap.first)) gaps.push_back(gap);
    };
    double weight = 1;
    std::size_t above = first_bad_;
    bool above_is_skipped = false;
    for (auto tried = std::make_reverse_iterator(tallies_.lower_bound(first_bad_)); tried != tallies_.rend(); ++tried) {
      const auto& [position, tally] = *tried;
      if (position == 0) break;
      const bool is_skipped = tally.passes == 0;
      add_gap({position + 1, above - position - 1, weight, is_skipped || above_is_skipped});
      weight *= std::pow(1 - rate(), tally.passes);
      if (!is_skipped) add_gap({position, 1, weight});
      above = position;
      above_is_skipped = is_skipped;
    }
    add_gap({1, above - 1, weight, above_is_skipped});
    std::reverse(gaps.begin(), gaps.end());
    return gaps;
  }

  std::optional<std::size_t> likeliest_split(const std::vector<Gap>& gaps) const {
    const auto is_open = [&](std::size_t position) {
      return std::ranges::any_of(
          gaps, [&](const Gap& gap) { return position >= gap.first && position - gap.first < gap.size; });
    };
    Indices open;
    std::ranges::copy_if(problem_.likely, std::back_inserter(open), is_open);
    if (!open.empty()) return open[open.size() / 2];
    if (std::ranges::binary_search(problem_.likely, first_bad_) && is_open(first_bad_ - 1)) return first_bad_ - 1;
    return std::nullopt;
  }

  Indices split_range(const std::vector<Gap>& gaps) const {
    const std::optional<std::size_t> likeliest = likeliest_split(gaps);
    Indices round = split_largest(gaps, likeliest ? width_ - 1 : width_);
    if (likeliest && std::ranges::count(round, *likeliest) == 0) round.push_back(*likeliest);
    return round;
  }

  // Gives each worker to the gap whose parts are still the largest.
  Indices split_largest(const std::vector<Gap>& gaps, std::size_t width) const {
    Indices workers(gaps.size());
    const auto part_size = [&](std::size_t gap) { return gaps[gap].size / (workers[gap] + 1); };
    for (std::size_t worker = 0; worker < width; ++worker) {
      std::size_t largest = 0;
      for (std::size_t gap = 1; gap < gaps.size(); ++gap) largest = part_size(gap) > part_size(largest) ? gap : largest;
      if (part_size(largest) > 0) ++workers[largest];
    }
    Indices round;
    for (std::size_t gap = 0; gap < gaps.size(); ++gap) {
      for (std::size_t part = 1; part <= workers[gap]; ++part) round.push_back(gaps[gap].split(part, workers[gap] + 1));
    }
    return round;
  }

  Indices split_weight(const std::vector<Gap>& gaps, double total) const {
    Indices round;
    for (std::size_t part = 1; part <= width_; ++part) {
      double target = total * flaky_share(static_cast<double>(part) / static_cast<double>(width_ + 1));
      auto gap = gaps.begin();
      for (; gap + 1 != gaps.end() && target > gap->weight() + (gap + 1)->weight_of_each / 2; ++gap) {
        target -= gap->weight();
      }
      const double place = std::clamp(std::round(target / gap->weight_of_each), 1.0, static_cast<double>(gap->size));
      // An unresolved run moves no weight, so the same target would pick the skipped position's neighbour next.
      round.push_back(gap->beside_skipped ? gap->split(1, 2)
                                          : gap->first + std::min(static_cast<std::size_t>(place), gap->size) - 1);
    }
    return round;
  }

  // The boundary rests on this position's passes alone. A failure here shows a flake and reopens the search.
  Indices repeat_last_good() const {
    const std::size_t good = last_pass();
    const std::size_t runs = good == 0 ? runs_of_last_good : tallies_.at(good).runs();
    Indices round;
    if (runs < runs_of_last_good) round.assign(std::min(width_, runs_of_last_good - runs), good);
    return round;
  }

  // A failure of the first bad position counts only if the last good one has run since the previous that counted.
  Indices compare_with_last_good() const {
    const std::size_t good = last_pass();
    if (good == 0) return {};
    double failures = 0;
    bool good_has_run = false;
    for (const PositionTrial& trial : trials_) {
      good_has_run |= trial.position == good;
      const bool failed = trial.position == first_bad_ && trial.verdict == Verdict::fail;
      if (failed && std::exchange(good_has_run, false)) ++failures;
    }
    const double due = static_cast<double>(tallies_.at(good).runs()) * rate();
    if (failures >= failures_to_confirm && due >= failures_due) return {};
    const auto useful = static_cast<std::size_t>(2 * (1 + control_share) * failures_to_confirm / rate());
    Indices round;
    while (round.size() < std::min(width_, useful)) {
      round.push_back(draw(trials_.size() + round.size(), 1 + control_share) == 0 ? first_bad_ : good);
    }
    return round;
  }

  const OrderedProblem& problem_;
  std::size_t width_;
  std::size_t first_bad_;
  bool flaky_;
  std::size_t waited_ = 0;  // trials since the last failure
  std::map<std::size_t, Tally> tallies_;
  std::vector<PositionTrial> trials_;
};

}  // namespace

Boundary find_boundary(const OrderedProblem& problem, const PositionOracle& oracle) {
  OrderedSearch search(problem);
  for (bool going = true;;) {
    const Indices round = search.next_round();
    if (round.empty() || !going || search.failure_is_gone()) return search.boundary(round.empty());
    const std::vector<Verdict> verdicts = oracle(round);
    for (std::size_t i = 0; i < std::min(verdicts.size(), round.size()); ++i) search.add({round[i], verdicts[i]});
    going = verdicts.size() >= round.size();
  }
}

}  // namespace reprobox::search

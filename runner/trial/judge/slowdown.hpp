// The criterion of `expect: {slower: FACTOR}`: a sequential sign test on paired runs.
//
// The trial and the good side run back to back, in random order, so that a machine whose speed drifts treats both
// alike. A pair votes "slow" if the trial took FACTOR times as long as its partner, and "not slow" otherwise. Pairs are
// added until one vote leads by enough. Only signs count, so one stalled run weighs no more than any other.
//
// The first slowdown must also refute "both are equally fast". If they are, the random order makes each the slower of
// its pair half the time, whatever the noise. Each pair multiplies the odds by 1.95 if the trial is the slower and by
// 0.05 if not. That is a fair bet, so by Ville's inequality the odds ever reach 100 at most once in 100 tests.
#pragma once

#include <vector>

#include "runner/trial/judge/criterion.hpp"

namespace reprobox {

class Slowdown final : public Criterion {
 public:
  Slowdown(TrialRunner& runner, double factor);

  bool lacks_reference() const override { return !good_; }
  void learn_reference(const Trial& good, const sandbox::Outcome& passed) override;
  bool is_timed() const override { return true; }

  std::optional<Assessment> assess(const Trial& trial, TrialResult& result, bool is_first) override;

 private:
  struct Pair {
    Seconds trial{};
    Seconds good{};
    bool is_cut_short = false;  // the trial would have taken longer still
  };

  std::optional<Pair> run_pair(Trial trial, std::optional<TrialResult> own, TrialResult& upset);
  bool is_quiet() const;
  static std::string measurement_of(const std::vector<Pair>& pairs);

  TrialRunner& runner_;
  double factor_;
  std::optional<Trial> good_;
  std::vector<Seconds> good_times_;  // the latest few
};

}  // namespace reprobox

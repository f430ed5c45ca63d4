// Runs variants of the explored side, and tells what each did next to the side itself.
#pragma once

#include "runner/diagnose/explore/changes.hpp"
#include "runner/model/record.hpp"
#include "runner/trial/judge/judge.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::explore {

struct Effect {
  enum class Kind { none, sought, other, unbuilt };

  Kind kind = Kind::none;
  Failure failure;  // tells one `sought` or `other` failure from the next

  bool operator==(const Effect& other) const;
};

struct Seen {
  Effect effect;
  sandbox::Outcome outcome;
};

struct Confirmed {
  Tally changed;
  Tally unchanged;
  sandbox::Outcome failure;  // of the changed side, where a failure is sought
};

// When the budget is spent, or a side that seemed to pass fails by itself, it throws an interrupt that says so.
class Prober {
 public:
  // `own` counts the side's runs so far. A variant of a passing side is run up to `repeat` times to see a failure.
  Prober(const Judge& judge, const Manifest& manifest, Trial origin, Tally own, std::size_t repeat);

  Goal goal() const { return goal_; }

  // What each trial does. Runs one again where once could be luck.
  std::vector<Seen> probe(const std::vector<Trial>& trials);

  // Lets the variant and the origin take turns. Nothing if the effect does not hold up.
  std::optional<Confirmed> confirm(const Trial& variant, const Effect& effect);

 private:
  std::vector<Seen> run(std::vector<Trial> trials, bool hurried);
  Effect effect_of(const JudgedTrial& judged) const;
  bool hangs_in_full(const Trial& variant, Tally hurried);
  std::size_t runs_to_believe(const Effect& effect) const;

  TrialRunner& runner_;
  Expect expect_;
  Judge judge_;
  Trial origin_;
  Tally own_;
  std::size_t repeat_;
  Goal goal_;
};

}  // namespace reprobox::explore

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
  sandbox::Outcome failure;         // of the changed side, where a failure is sought
  std::optional<Failure> slowdown;  // if that is what the failure is
};

// A side that seemed to pass has failed with no change.
struct FailsByItself : Error {
  FailsByItself() : Error(Fault::interrupt, "it fails by itself in some runs; explore it with --repeat 500") {}
};

// When the budget is spent, it throws an interrupt that says so.
class Prober {
 public:
  // `own` counts the side's runs so far. A variant of a passing side is run up to `repeat` times to see a failure.
  Prober(const Judge& judge, const Manifest& manifest, Trial origin, Tally own, std::size_t repeat);

  Goal goal() const { return goal_; }
  Tally own_runs() const { return own_; }
  bool is_flaky() const { return goal_ == Goal::pass && own_.failures < own_.runs; }

  // What each trial does. Runs one again where once could be luck.
  std::vector<Seen> probe(const std::vector<Trial>& trials);

  // Whether the origin ends in another way under the tracer that a clock or an order of folders needs.
  bool minds_the_tracer();

  // Lets the variant and the origin take turns. Nothing if the effect does not hold up.
  std::optional<Confirmed> confirm(const Trial& variant, const Effect& effect);

  // For a flaky side: whether it fails with this environment in more runs on end than luck would give.
  bool keeps_failing(const Environment& environment);
  // The same beyond doubt, taking turns with the origin. Nothing if a run with this environment does not fail.
  std::optional<Confirmed> confirm_steady(const Environment& environment);

 private:
  // The variant's run and the origin's, which are made in random order.
  std::pair<Seen, Seen> run_beside_origin(const Trial& variant);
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

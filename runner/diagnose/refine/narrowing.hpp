// Runs every refiner that suits each delta of some causes.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include <set>
#include "runner/diagnose/refine/refiner.hpp"

namespace reprobox {

// A cause as trials. Narrowing it fills in its members and makes `alone` smaller.
struct Cause {
  struct Member {
    Delta delta;
    std::function<Trial()> without;         // the cause without this member
    std::vector<search::Observation> ends;  // see Subject
  };
  std::vector<Member> members;
  Trial alone;
  std::string mix;  // as the log spells it
  Tally runs;

  Deltas deltas() const;
};

struct NarrowingChoices {
  bool walks_releases = true;
  bool looks_within = true;     // packages of an OS, commits, lines, numbers and the change in a release
  bool makes_up_values = true;  // numbers that neither side has, which a command whose writes stay must not get
};

class Narrowing {
 public:
  Narrowing(RefinerTools tools, NarrowingChoices choices) : tools_(std::move(tools)), choices_(choices) {}

  // `number` tells the stages of this cause from another's. A refiner that fails leaves the coarser answer standing,
  // and the delta says why. `after_step` is called as the answer gets finer, so that an interrupt loses none of it.
  void narrow(Cause& cause, std::size_t number, TrialLog& log, const std::function<void()>& after_step = {});

  // For the deltas that have one, a value that should pass with less change than the good side's.
  std::map<DeltaId, SmallerFix> smaller_fixes() const;
  Strings ruled_out_items() const;

 private:
  struct Step;
  static const std::vector<Step>& steps();
  Refiner* refiner_for(const Step& step, const Delta& delta);
  void narrow_member(const Step& step, Cause& cause, std::size_t member, const Stage& stage, TrialLog& log);

  RefinerTools tools_;
  NarrowingChoices choices_;
  std::set<std::size_t> announced_;  // the causes that have been shown
  std::map<std::pair<Stage::Kind, DeltaId>, std::unique_ptr<Refiner>> refiners_;
};

}  // namespace reprobox

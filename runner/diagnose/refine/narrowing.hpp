// Runs every refiner that suits each delta of some causes.
#pragma once

#include <map>
#include <memory>
#include <vector>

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
  Tally runs;

  Deltas deltas() const;
};

struct NarrowingChoices {
  bool walks_releases = true;
};

class Narrowing {
 public:
  Narrowing(const RefinerTools& tools, NarrowingChoices choices) : tools_(tools), choices_(choices) {}

  // `number` tells the stages of this cause from another's. A refiner that fails leaves the coarser answer standing,
  // and the delta says why.
  void narrow(Cause& cause, std::size_t number, TrialLog& log);

  // For the deltas that have one, a value that should pass with less change than the good side's.
  Environment smaller_fixes() const;
  Strings ruled_out_items() const;

 private:
  struct Step;
  static const std::vector<Step>& steps();
  Refiner* refiner_for(const Step& step, const Delta& delta);
  void narrow_member(const Step& step, Cause& cause, std::size_t member, const Stage& stage, TrialLog& log);

  RefinerTools tools_;
  NarrowingChoices choices_;
  std::map<std::pair<Stage::Kind, DeltaId>, std::unique_ptr<Refiner>> refiners_;
};

}  // namespace reprobox

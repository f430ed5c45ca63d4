// Narrows one delta of a cause to something finer. A refiner has one of two shapes: it looks for a subset of the
// delta's parts, or for the first bad value in a row. The shape runs the search, and a refiner only says what the parts
// or values are. Every trial goes through the log, so a narrowing that was stopped goes on where it was.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "images/build/builder.hpp"
#include "images/mix/package_mixer.hpp"
#include "runner/trial/judge/trial_log.hpp"

namespace reprobox {

// One delta within one cause.
struct Subject {
  Delta& delta;  // receives the finer answer
  Trial& with;   // the cause alone, which fails; a refiner makes it as small as its answer
  // Makes the same with this delta taken back, which does not fail. A refiner brings it as near as it can.
  std::function<Trial()>& without;
  Tally runs;  // of `with`
  // The earlier trials of those two, as mixes of one digit. Empty once either has changed.
  std::vector<search::Observation> ends;
  // Whether "this part or that one" may be said. It would not hold for each choice among a later delta's parts.
  bool allows_alternatives = true;
};

class Refiner {
 public:
  virtual ~Refiner() = default;

  // It is called for each cause that has the delta.
  virtual void refine(Subject& subject, const Stage& stage, TrialLog& log) = 0;
  // A value nearer to the bad side's than the good side's is, which should pass. Nobody has run it on that side yet.
  virtual std::optional<Json> smaller_fix() const { return std::nullopt; }
  // The parts that no cause needs.
  virtual Strings ruled_out() const { return {}; }
};

// What a search among parts found.
struct Subset {
  search::Indices members;  // of one minimal failing subset or, with `are_alternatives`, of several
  bool are_alternatives = false;
  search::Indices needed;  // the script fails in another way without them
  search::Indices fix;     // taking these back passes; empty if that was not sought
  bool is_minimal = true;  // false if the search was stopped, with `members` the smallest set that failed
};

class SubsetRefiner : public Refiner {
 public:
  void refine(Subject& subject, const Stage& stage, TrialLog& log) final;

 protected:
  // One weight above zero for each part.
  virtual std::vector<double> priors() const = 0;
  // `subject.with`, with only the chosen parts of the delta. One that cannot be made is an environment fault.
  virtual Trial trial(const Subject& subject, const search::Mix& parts) = 0;
  // Nothing if the trials supported no subset.
  virtual void note(Subject& subject, const std::optional<Subset>& found) = 0;
};

class OrderedRefiner : public Refiner {
 public:
  void refine(Subject& subject, const Stage& stage, TrialLog& log) final;

 protected:
  // Position 0 is the good side's value and the last is the bad side's. Asked first, for each subject.
  virtual std::size_t positions(const Subject& subject) = 0;
  // A position's value as the log and the answer spell it, and the way back.
  virtual std::string value_at(std::size_t position) const = 0;
  virtual std::optional<std::size_t> position_of(const std::string& value) const = 0;
  // `subject.with`, with that value. One that cannot be made is an environment fault.
  virtual Trial trial(const Subject& subject, std::size_t position) = 0;

  // The last good position that lies nearest to the good side, over all causes so far.
  std::optional<std::size_t> safest() const { return safest_; }

 private:
  std::optional<std::size_t> safest_;
};

// What a refiner may use to make its trials.
struct RefinerTools {
  images::Builder& builder;
  const Manifest& manifest;
  images::PackageMixer* mixer;  // null where both sides have the same packages
};

// Each gives null for a delta that it cannot narrow.
std::unique_ptr<Refiner> list_item_refiner(const Delta& delta, const RefinerTools& tools);
std::unique_ptr<Refiner> release_refiner(const Delta& delta, const RefinerTools& tools);

}  // namespace reprobox

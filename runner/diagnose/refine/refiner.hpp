// Narrows one delta of a cause to something finer. A refiner has one of two shapes: it looks for a subset of the
// delta's parts, or for the first bad value in a row. The shape runs the search, and a refiner only says what the parts
// or values are. Every trial goes through the log, so a narrowing that was stopped goes on where it was.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "images/build/builder.hpp"
#include "images/mix/package_mixer.hpp"
#include "runner/search/ordered.hpp"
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

// A value nearer to the bad side's than the good side's is, which should pass. Nobody has run it on that side yet.
struct SmallerFix {
  Json value;
  std::vector<ChangedLine> lines;  // if the value is a file with these lines taken back
  Environment files;               // if the value is a source tree
};

class Refiner {
 public:
  virtual ~Refiner() = default;

  // It is called for each cause that has the delta.
  virtual void refine(Subject& subject, const Stage& stage, TrialLog& log) = 0;
  virtual std::optional<SmallerFix> smaller_fix() { return std::nullopt; }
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
  // `every` cause and a fix; `any` one subset, in fewer trials, also where many mixes are unresolved; or the first, and
  // the second if that gives no answer.
  enum class Aim { every, any, every_or_any };
  virtual Aim aim() const { return Aim::every; }
  // One weight above zero for each part.
  virtual std::vector<double> priors() const = 0;
  // Empty, or for each part those that it cannot go without.
  virtual std::vector<search::Indices> needs() const { return {}; }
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

  // The positions that are likelier than others to be the first bad one, in rising order.
  virtual search::Indices likely() const { return {}; }
  // Replaces the row by a finer one that runs between these neighbours, and gives its length. Nothing if there is none.
  virtual std::optional<std::size_t> look_between(std::size_t /*last_good*/, std::size_t /*first_bad*/) {
    return std::nullopt;
  }
  // Adds to an answer whose values are noted.
  virtual void note(Delta& /*delta*/) {}

  // The last good value that lies nearest to the good side, over all causes so far. Nothing if that is the side's own.
  const std::optional<std::string>& safest() const { return safest_; }

 private:
  search::Boundary find_boundary(const Subject& subject, std::size_t count, const Stage& stage, TrialLog& log);
  Trial trial_at(const Subject& subject, std::size_t position);

  std::map<std::string, Trial> made_;  // by value, for one subject; making one may call a client
  std::optional<std::string> safest_;
  std::optional<search::Indices> safest_place_;  // its position in each row, from the coarsest
};

// What a refiner may use to make its trials.
struct RefinerTools {
  images::Builder& builder;
  const Manifest& manifest;
  images::PackageMixer* mixer;   // null where both sides have the same packages
  Strings paths;                 // those that the failure names, the likeliest first
  Seconds script_time{};         // of one failing run
  bool can_place_files = true;   // whether a trial may have placements
  bool is_on_own_files = false;  // trials see this machine, so a refiner may read it
};

// Each gives null for a delta that it cannot narrow.
std::unique_ptr<Refiner> list_item_refiner(const Delta& delta, const RefinerTools& tools);
std::unique_ptr<Refiner> release_refiner(const Delta& delta, const RefinerTools& tools);
std::unique_ptr<Refiner> kernel_refiner(const Delta& delta, const RefinerTools& tools);
std::unique_ptr<Refiner> os_package_refiner(const Delta& delta, const RefinerTools& tools);
std::unique_ptr<Refiner> commit_refiner(const Delta& delta, const RefinerTools& tools);
std::unique_ptr<Refiner> line_refiner(const Delta& delta, const RefinerTools& tools);
std::unique_ptr<Refiner> moment_refiner(const Delta& delta, const RefinerTools& tools);
std::unique_ptr<Refiner> path_refiner(const Delta& delta, const RefinerTools& tools);
std::unique_ptr<Refiner> number_refiner(const Delta& delta, const RefinerTools& tools);
std::unique_ptr<Refiner> release_change_refiner(const Delta& delta, const RefinerTools& tools);

}  // namespace reprobox

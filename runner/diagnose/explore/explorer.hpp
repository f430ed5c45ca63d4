// Tries groups of changes on a side, and shrinks each group that does something to the changes that matter.
#pragma once

#include <set>

#include "images/build/builder.hpp"
#include "runner/diagnose/explore/prober.hpp"
#include "runner/formats/record/record_store.hpp"
#include "runner/model/exploration.hpp"

namespace reprobox::explore {

class Explorer {
 public:
  Explorer(const Record& record, const Origin& origin, Prober& prober, TrialRunner& runner, images::Builder& builder,
           RecordStore& records)
      : record_(record), origin_(origin), prober_(prober), runner_(runner), builder_(builder), records_(records) {}

  // Installs, once for all, what the changes need. Another OS or version must come alone.
  void try_changes(const Changes& changes);

  void report_trigger(const Changes& changes, const Confirmed& confirmed);

  // These do nothing to a change that has its verdict already.
  void note_no_effect(const Changes& changes) { settle(changes, found_.no_effect); }
  void leave_untried(const std::string& name, const std::string& reason);

  bool has_flipped(const DeltaId& package) const { return flipped_packages_.contains(package); }
  const Exploration& found() const { return found_; }

 private:
  using SharedPins = std::shared_ptr<const images::Pins>;

  void try_groups(std::span<const Changes> groups, const SharedPins& pins);
  SharedPins install(const Changes& changes);
  Trial trial_of(const Changes& changes, const SharedPins& pins) const;
  void sort_out(Changes group, Seen seen, const SharedPins& pins);
  Changes culprits_in(const Changes& group, const Effect& effect, const SharedPins& pins);
  void judge_alone(const Changes& culprits, const Seen& seen, int retries = 1);
  void report_flip(const Changes& changes, const images::Pins& pins, const Confirmed& confirmed);
  void settle(const Changes& changes, Strings& list);

  const Record& record_;
  const Origin& origin_;
  Prober& prober_;
  TrialRunner& runner_;
  images::Builder& builder_;
  RecordStore& records_;
  Exploration found_;
  std::set<std::string> settled_;
  std::set<DeltaId> flipped_packages_;
  std::size_t crashes_ = 0;
};

}  // namespace reprobox::explore

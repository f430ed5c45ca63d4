// The jobs that run trials, from a SOURCE to a record that is saved however the job ends.
#pragma once

#include <optional>

#include "runner/diagnose/bisect/bisector.hpp"
#include "runner/diagnose/explore/explore.hpp"
#include "runner/diagnose/jobs/trial_plan.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::jobs {

// A job throws only if it learnt nothing and the input or Ctrl-C is to blame.
struct Result {
  Record record;
  std::optional<Error> trouble;  // what ended it early, or kept the record from being saved
  bool cannot_tell = false;      // `differs` or `slower` had no good side to compare with
};

struct RunChoices {
  std::optional<std::size_t> repeat;
  std::optional<SearchChoices> search;  // if it fails
};

struct BisectChoices {
  std::optional<std::size_t> tries;  // for a rare failure to show
  SearchChoices search;
  // When the good side passed, as a date or a time; by default its `as_of`. If it fails now, it is tried at that time.
  std::string good_time;
};

Result run(Resources& resources, const Source& source, const TrialPlan& plan, const RunChoices& choices);
// Goes on with a stopped search, if `source` is our own unchanged record of one.
Result bisect(Resources& resources, const Source& source, const TrialPlan& plan, const BisectChoices& choices);
Result explore(Resources& resources, const Source& source, const TrialPlan& plan, const explore::Plan& changes);

// A new, searched record without what the failure does not need. The budget bounds only the dropping.
Record smallest_record(Resources& resources, Record record, const TrialPlan& plan);

}  // namespace reprobox::jobs

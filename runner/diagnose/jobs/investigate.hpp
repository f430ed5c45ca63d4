// The jobs that run trials, from a SOURCE to a record that is saved however the job ends.
#pragma once

#include <optional>

#include "runner/diagnose/explore/explore.hpp"
#include "runner/intake/source/workspace.hpp"
#include "runner/trial/executor/lab.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::investigate {

// Where trials run, and how many.
struct TrialPlan {
  Budget budget;
  std::optional<std::size_t> jobs;
  bool on_slurm = false;
};

// A job throws only if it learnt nothing and the input or Ctrl-C is to blame.
struct Findings {
  Record record;
  std::optional<Error> trouble;  // what ended it early, or kept the record from being saved
  bool cannot_tell = false;      // `differs: stdout` had no good side to compare with
};

struct RunChoices {
  std::optional<std::size_t> repeat;
  bool bisects = true;  // if it fails
  bool walks_versions = true;
};

struct BisectChoices {
  std::optional<std::size_t> tries;  // for a rare failure to show
  bool walks_versions = true;
};

Findings run(Workspace& workspace, const Source& source, const TrialPlan& plan, const RunChoices& choices);
// Goes on with a stopped search, if `source` is our own unchanged record of one.
Findings bisect(Workspace& workspace, const Source& source, const TrialPlan& plan, const BisectChoices& choices);
Findings explore(Workspace& workspace, const Source& source, const TrialPlan& plan, const explore::Plan& changes);

// A new, searched record without what the failure does not need. The budget bounds only the dropping.
Record smallest_record(Workspace& workspace, Record record, const TrialPlan& plan);

}  // namespace reprobox::investigate

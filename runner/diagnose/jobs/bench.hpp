// All that one record's trials go through.
#pragma once

#include <memory>

#include "runner/diagnose/bisect/reproduction.hpp"
#include "runner/diagnose/jobs/investigate.hpp"

namespace reprobox::investigate {

struct Bench {
  // The record's own side is pinned. Throws if a grant is missing.
  Bench(Workspace& workspace, Record& record, const TrialPlan& plan, const Lessons& lessons = {});

  std::unique_ptr<Executor> executor;
  Lab lab;
  Examiner examiner;
  Reproduction own;
};

}  // namespace reprobox::investigate

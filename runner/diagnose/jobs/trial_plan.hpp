// Where a job's trials run, and how many.
#pragma once

#include <optional>
#include <string>

#include "runner/trial/executor/resources.hpp"
#include "runner/trial/executor/trial_runner.hpp"

namespace reprobox::jobs {

struct TrialPlan {
  Budget budget;
  std::optional<std::size_t> jobs;
  bool on_slurm = false;
  bool memcheck = false;  // the own side also runs once under Valgrind
  // For a record that runs on this machine's own files:
  bool in_place = false;             // its writes stay
  std::optional<std::string> input;  // a file that each trial reads as its stdin

  Stopwatch clock;  // since the command began, which may have spent long on finding its sides
};

// Throws if a grant is missing.
TrialRunner make_runner(Resources& resources, const Record& record, const TrialPlan& plan);

}  // namespace reprobox::jobs

#include <cstdlib>

#include "runner/cli/command.hpp"
#include "runner/trial/executor/local_executor.hpp"
#include "runner/trial/slurm/worker.hpp"

namespace reprobox::cli {
namespace {

int run_worker(const Arguments& /*arguments*/) {
  const bool served = slurm::serve([](images::Builder& builder, const Conditions& conditions) {
    return make_local_executor(builder, conditions, 1);
  });
  // A worker stops its trials with a signal to itself. Returning would report that signal, and Slurm a failed job.
  std::exit(served ? exit_success : exit_cannot_build);
}

}  // namespace

Command worker_command() {
  return {.name = "worker",
          .summary = "run trials on a cluster's node; `--on slurm` starts it for you",
          .usages = {""},
          .examples = {"reprobox bisect manifest.yaml --on slurm -j 32"},
          .run = run_worker};
}

}  // namespace reprobox::cli

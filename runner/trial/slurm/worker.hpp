// The far end of `--on slurm`: takes orders on stdin, runs them on this node and replies on stdout.
#pragma once

#include <functional>

#include "images/build/builder.hpp"
#include "runner/trial/executor/executor.hpp"

namespace reprobox::slurm {

// Gives the executor that runs trials on this machine. Several threads call its run() at once.
using MakeLocalExecutor = std::function<std::unique_ptr<Executor>(images::Builder&, const Conditions&)>;

// Returns when the input ends or a signal arrives; false if it ended in trouble, which it has reported.
bool serve(const MakeLocalExecutor& make_executor);

}  // namespace reprobox::slurm

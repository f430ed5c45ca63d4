// Runs of a record's own side that show where its crash began. They decide no verdict.
#pragma once

#include "images/build/builder.hpp"
#include "runner/model/record.hpp"
#include "runner/trial/executor/trial_runner.hpp"

namespace reprobox::jobs {

// Fills `record.python_stack` if the outcome is a native crash in Python.
void add_python_stack(Record& record, TrialRunner& runner);

// Runs the side once under Valgrind and fills `record.memcheck`, or warns of why it could not.
void add_memcheck(Record& record, TrialRunner& runner, images::Builder& builder);

}  // namespace reprobox::jobs

// A project's sides for another machine: the same files and packages, on a pinned OS in place of this machine's own.
#pragma once

#include "runner/trial/executor/resources.hpp"

namespace reprobox::project {

// Of the shell's variables it keeps only those that Python, pytest and the C library go by.
Source on_a_pinned_system(images::Builder& builder, const Record& record);

}  // namespace reprobox::project

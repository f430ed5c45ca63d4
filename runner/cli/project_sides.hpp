// `bisect --good SIDE -- COMMAND`, and what other commands do with its record.
#pragma once

#include "runner/cli/options.hpp"

namespace reprobox::cli {

// Whether --good names anything but `clean`. --bad or --with without it is an input fault.
bool names_project_sides(const Arguments& arguments);
// `plan` says how the trials of `--good auto` run.
Source open_project(Resources& resources, const Arguments& arguments, const jobs::TrialPlan& plan);

// Whether it is a record of that, from this user's own store.
bool is_own_project(const Source& source);
// The same sides on a pinned OS, as a new record. It holds an answer only if it is `searched`.
Record portable_record(Resources& resources, const Arguments& arguments, const Record& record, bool searched);

// `export --as constraints`
int export_constraints(const Arguments& arguments);

}  // namespace reprobox::cli

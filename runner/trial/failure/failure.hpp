// How a trial failed, read from what it printed.
#pragma once

#include <string_view>
#include <vector>

#include "runner/model/failure.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox {

// The status and the signal come from the outcome alone, whatever the output says. `summary` is never empty. Its text
// and the excerpt's have no colour codes, but are a stranger's: print them with printable().
Failure read_failure(const sandbox::Outcome& outcome, Phase phase = Phase::script);

// The failing tests of a JUnit XML report. Text that is no such report is an input fault that names `origin`.
std::vector<FailedTest> read_junit_report(std::string_view xml, std::string_view origin);

// One group for each error, the commonest first. Needs only each failure's phase and summary. Summaries that differ
// only in times, addresses, random ids or temporary names are one group, shown by its first.
std::vector<FailureGroup> group_failures(const std::vector<Failure>& all);

}  // namespace reprobox

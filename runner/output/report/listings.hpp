// The long parts of a report: script, files, variables, packages, output and the manifest.
#pragma once

#include "runner/output/report/report.hpp"

namespace reprobox::report {

std::vector<Listing> listings_of(const Record& record, const images::Store& store);

// One line for each trial.
Listing trial_listing(const Contents& contents);

// Printable, without the empty ones at the end.
Strings printable_lines(std::string_view text);

}  // namespace reprobox::report

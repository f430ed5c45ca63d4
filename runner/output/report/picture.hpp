// The search as a picture: a column for each trial and a row for each difference, coloured by outcome.
#pragma once

#include "runner/output/report/report.hpp"

namespace reprobox::report {

// An HTML figure for the search, and one for each list whose items were searched. Empty if there was no search.
std::string search_pictures(const Contents& contents);

}  // namespace reprobox::report

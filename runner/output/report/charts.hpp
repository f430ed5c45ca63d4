// The page's small drawings. They are laid out by CSS, so that they fit any width.
#pragma once

#include "runner/output/report/report.hpp"

namespace reprobox::report {

// For each cause that has a first bad release, commit, number or moment: the values tried, on a line that turns there.
std::string walk_figures(const Contents& contents);

// Each failure rate as a dot within its 95% interval. Empty if there are none.
std::string rate_figure(const std::vector<NamedRate>& rates);

}  // namespace reprobox::report

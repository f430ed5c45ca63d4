// The two sides of a record compared: what differs, and what does not.
#pragma once

#include "runner/output/report/report.hpp"

namespace reprobox::report {

// Those of the search or, if there was none, all that the manifest and the lock show.
std::vector<Difference> differences_of(const Record& record);

Strings held_equal(const Record& record, const std::vector<Difference>& differences);

// "cause", "ruled out"
// Whether it is neither a variable nor as long as a file or a script.
bool is_short_setting(const DeltaId& id);

std::string role_words(Role role);

// The most telling first.
std::vector<Difference> by_role(std::vector<Difference> differences);

// Each package of a side by delta id, with its version. Those of the base system count as apt's.
std::map<DeltaId, std::string> versions_of(const images::Pins& pins);

}  // namespace reprobox::report

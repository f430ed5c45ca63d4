// Which packages are worth trying in another version, and in which.
#pragma once

#include "images/build/builder.hpp"
#include "runner/diagnose/explore/changes.hpp"
#include "sandbox/spec/outcome.hpp"

namespace reprobox::explore {

// Likeliest first: the packages in the backtrace and those whose files stderr names. Where there are none,
// the conda and pip packages that the manifest asks for, starting with those that its script mentions.
DeltaIds packages_involved(images::Builder& builder, const Origin& origin, const sandbox::Outcome& outcome);

// Of `releases`, oldest first, a few at growing distances from the one at `place`: the newest, then those
// 1, 2, 4, 8 and so on away, then the oldest.
Strings spread_around(const Strings& releases, std::size_t place);

// Asks the package's client for its releases.
Changes version_changes(images::Builder& builder, const Origin& origin, const DeltaId& package);

}  // namespace reprobox::explore

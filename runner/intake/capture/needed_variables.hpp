// Which variables the command's outcome depends on. Only those, and the harmless ones, keep their values in a capture.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "runner/intake/capture/observe.hpp"

namespace reprobox::capture {

// Runs the command again with these variables unset, and says whether it ended as it did at first.
using EndsAlikeWithout = std::function<bool(const std::set<std::string>& unset)>;

// `unknown` are the variables to test. It runs the command at most `most_runs` times.
VariableTest test_variables(const Strings& unknown, const EndsAlikeWithout& ends_alike, std::size_t most_runs);

// The same with real runs, whose writes vanish. Where this host cannot make them vanish, nothing is run.
VariableTest test_variables(sandbox::Launcher& launcher, const Observation& seen, const Strings& unknown);

}  // namespace reprobox::capture

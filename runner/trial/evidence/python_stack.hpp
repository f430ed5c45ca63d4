// The Python calls that led to a native crash.
#pragma once

#include <string_view>

#include "sandbox/spec/outcome.hpp"

namespace reprobox::evidence {

// Whether a Python process died of a signal that its faulthandler module reports.
bool is_python_crash(const sandbox::Outcome& outcome);

// "load (/work/app.py:12)" for each frame of the crashing thread, innermost first, from the last report that
// faulthandler wrote to `err`. Empty if there is none. They are a stranger's text.
Strings read_python_stack(std::string_view err);

}  // namespace reprobox::evidence

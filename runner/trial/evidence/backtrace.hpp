// Reads backtraces: one line for a person, and whether two show the same crash.
#pragma once

#include <string>
#include <vector>

#include "sandbox/spec/outcome.hpp"

namespace reprobox::evidence {

// "abort < _Unwind_Resume (plugin.so) < walk (plugin.cpp:6)": the innermost frames, far enough to leave the C and C++
// libraries. Frames that only deliver the signal or have no name are left out, but a crash in nameless code starts
// with "?? (libx.so.1)". Empty without frames. The names are a stranger's text.
std::string backtrace_line(const std::vector<sandbox::Frame>& frames);

// The files that the frames lie in, innermost first. Nearly every backtrace passes through the C library, so that is
// left out.
Strings telling_modules(const std::vector<sandbox::Frame>& frames);

// False only when the innermost frames clearly differ. Another version of a library, another frame of the same
// runaway recursion, or too little to tell are all the same crash.
bool same_crash(const std::vector<sandbox::Frame>& one, const std::vector<sandbox::Frame>& other);

}  // namespace reprobox::evidence

// Makes pytest run only some tests, whatever command starts it.
#pragma once

#include "sandbox/spec/spec.hpp"

namespace reprobox {

// `tests` are pytest's names for them. It never runs a test that the command itself leaves out.
void run_only(const Strings& tests, sandbox::Spec& spec);

}  // namespace reprobox

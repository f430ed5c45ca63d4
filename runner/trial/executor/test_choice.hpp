// Makes pytest run only some tests, whatever command starts it.
#pragma once

#include "sandbox/spec/spec.hpp"

namespace reprobox {

// `tests` are pytest's names for them. The command's own -k, -m and --deselect still apply.
void run_only(const Strings& tests, sandbox::Spec& spec);

}  // namespace reprobox

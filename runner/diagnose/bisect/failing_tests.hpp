// Decides whether a search through a slow pytest suite may run only the tests that fail.
#pragma once

#include "runner/diagnose/bisect/answer.hpp"

namespace reprobox {

// Has the judge choose the tests of `failure` if, by themselves, they pass on the good side within half the suite's
// time, and fail as before on the bad side. A choice that was made by an earlier command stands.
void try_failing_tests_alone(const Search& search, const Failure& failure);

}  // namespace reprobox

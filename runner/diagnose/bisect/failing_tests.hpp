// A search through a slow pytest suite runs only the tests that fail. Tests can depend on one another, so that is done
// only where those tests, by themselves, fail on the bad side as they do in the suite and pass on the good side. And an
// answer found so stands only once the whole suite agrees with it.
#pragma once

#include "runner/diagnose/bisect/answer.hpp"

namespace reprobox {

// pytest's options for these tests, and perhaps some of like names. Empty unless all of them are pytest's.
std::string pytest_options_for(const std::vector<FailedTest>& tests);

// Has the search's later trials run only the tests of `failure`, if that is the same failure in half the time or less.
void try_failing_tests_alone(const Search& search, const Failure& failure);

// Has later trials run all tests, and strikes out those that did not.
void go_back_to_all_tests(TrialLog& log);

// These run the whole suite, if any trial so far has left tests out. Nothing if the search is stopped first.
std::optional<bool> fix_passes_all_tests(const Search& search, const Answer& answer);
std::optional<bool> causes_fail_among_all_tests(const Search& search, const Answer& answer);

}  // namespace reprobox

// Checks what a search has found by trials that ran only the failing tests. Tests can depend on one another, so each
// trial that an answer rests on is run once more with all of them. If one then ends otherwise, the stage's shortened
// trials are struck out, and its search goes on with all tests, as does every later one.
#pragma once

#include "runner/search/ordered.hpp"
#include "runner/trial/judge/trial_log.hpp"

namespace reprobox {

// Each returns `found` if it holds, and otherwise what a stopped search would have returned.
search::Result checked_with_all_tests(TrialLog& log, const Stage& stage, const search::Problem& problem,
                                      const TrialLog::QuestionFor& question_for, search::Result found);
search::Shrunk checked_with_all_tests(TrialLog& log, const Stage& stage, const search::Problem& problem,
                                      const TrialLog::QuestionFor& question_for, search::Shrunk found);
search::Boundary checked_with_all_tests(TrialLog& log, const Stage& stage, const search::OrderedProblem& problem,
                                        const std::function<Question(std::size_t)>& question_at,
                                        search::Boundary found);

}  // namespace reprobox

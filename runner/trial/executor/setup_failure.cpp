#include "runner/trial/executor/setup_failure.hpp"

#include "runner/model/record.hpp"

namespace reprobox {

SetupFailure::SetupFailure(std::string_view what, sandbox::Outcome outcome, std::string remedy)
    : Error(Fault::environment,
            fmt::format("{} failed ({}):\n{}", what, outcome_words(outcome),
                        trim(last_lines(outcome.out, 20) + "\n" + last_lines(outcome.err, 40))),
            std::move(remedy)),
      outcome_(std::move(outcome)) {}

}  // namespace reprobox

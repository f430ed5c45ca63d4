// Whether a record still ends as it did once its secrets are hidden.
#pragma once

#include "runner/model/record.hpp"
#include "runner/secrets/redactor.hpp"
#include "runner/trial/executor/resources.hpp"

namespace reprobox::cli {

struct ReplayCheck {
  std::optional<bool> reproduces;  // nothing if no run was needed, or none could tell
  Strings sentences;               // what was seen, and what to do about it
};

// Runs the sides of `shared` in the sandbox, unless hiding changed nothing that runs. It saves no record.
ReplayCheck check_replay(Resources& resources, const Record& original, const Record& shared, const Redactor& redactor);

}  // namespace reprobox::cli

// The error that a report shows, as a manifest's `expect`.
#pragma once

#include <optional>

#include "runner/intake/import/reading.hpp"
#include "runner/model/expect.hpp"
#include "runner/secrets/redactor.hpp"

namespace reprobox::pasted {

struct ReportedError {
  std::string source;  // the text's name
  std::size_t line = 0;
  Expect expect;
};

// The first traceback or crash. Paths, addresses and secrets in its message match anything.
std::optional<ReportedError> error_in(const std::vector<Text>& texts, Redactor& redactor);

}  // namespace reprobox::pasted

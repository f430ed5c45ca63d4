// Says what became of every line of the pasted text.
#pragma once

#include "runner/intake/import/reading.hpp"
#include "runner/secrets/redactor.hpp"

namespace reprobox::pasted {

// Teaches the redactor every secret in the texts, also those of lines that are left out.
void learn_secrets(const std::vector<Entry>& entries, Redactor& redactor);

// "report.md:11-125  conda list: 114 conda packages", for each list that gave something.
Strings what_was_read(const std::vector<Entry>& entries, Redactor& redactor);

// Each reason with the lines that it applies to, and then the lines that are of no known form.
Strings what_was_left_out(const std::vector<Entry>& entries, Redactor& redactor);

}  // namespace reprobox::pasted

// The first pass over a record that is being shared: what its variables, scripts and output reveal to be secret.
#pragma once

#include <set>

#include <map>
#include "runner/model/record.hpp"
#include "runner/secrets/redactor.hpp"

namespace reprobox {

struct SecretSurvey {
  std::set<DeltaId> ids;                    // all that the record mentions
  std::set<DeltaId> name_only;              // the variables whose values are not shared, secret or not
  std::map<DeltaId, std::size_t> numbered;  // the user's own files whose names are not shared
};

// Teaches the redactor all of the record but the content of its files.
SecretSurvey survey_secrets(const Record& record, Redactor& redactor);

// Whether every /home/NAME is taken for somebody's home. An image's own accounts cannot be renamed.
bool finds_homes_in(const Record& record);

// The record's JSON with the bytes that it has in memory, and with a stand-in for the two sides and no lock.
Json document_without_sides(Record record);

}  // namespace reprobox

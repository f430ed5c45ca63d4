// What a draft runs: its files, setup, script and expected error.
#pragma once

#include "runner/intake/import/draft.hpp"
#include "runner/secrets/redactor.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::pasted {

struct RecipeChoices {
  std::optional<std::string> script;  // the user's own, which comes before the report's code and a Dockerfile's CMD
  fs::path manifest;                  // the file to be written
};

// Fills in `draft.recipe`, and adds the packages that it needs. Returns a line of the account for each part of the
// report that it took, whose entries it removes. This reads the files that the script or a Dockerfile names.
Strings add_recipe(Draft& draft, const std::vector<Text>& texts, std::vector<Entry>& entries,
                   const RecipeChoices& choices, Redactor& redactor);

}  // namespace reprobox::pasted

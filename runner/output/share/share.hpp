// A record as others may see it.
#pragma once

#include "images/store/store.hpp"
#include "runner/model/record.hpp"
#include "runner/secrets/redactor.hpp"

namespace reprobox {

struct SharedRecord : Record {
  Strings left_out;      // the paths of private files, which are now one line each
  Strings not_searched;  // compressed files and local packages, whose content is as it was
};

// Hides secrets, home paths and host names in all of it. A file that holds one is replaced by a copy in the store.
SharedRecord for_sharing(Record record, images::Store& store, Redactor& redactor);

// Sentences on where hiding may change a replay: in a cause, a script or a package source. `record` is for_sharing's.
Strings hiding_caveats(const Record& record);

// The --allow flags that running it takes, each after a space.
std::string grant_flags(const Manifest& manifest);

}  // namespace reprobox

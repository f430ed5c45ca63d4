// Reads conda specs into a Request, from a manifest's list or from the files that conda's own commands write.
#pragma once

#include "images/manager/manager.hpp"

namespace reprobox::images::conda {

void read_spec_list(const Strings& specs, const Locate& locate, Store& store, Request& request);

// An environment.yml, an explicit file, or one spec a line as `conda list` and `conda list --export` print them.
// What is meant for pip is added to the request's pip specs, unread.
void read_spec_file(const fs::path& file, const Locate& locate, Store& store, Request& request);

}  // namespace reprobox::images::conda

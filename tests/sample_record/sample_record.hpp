// Records for tests that need no sandbox.
#pragma once

#include "runner/model/record.hpp"

namespace reprobox::tests {

// From the manifest's keys as JSON. `os` is Debian 12, `arch` amd64 and `script` "true" unless they are given.
Manifest manifest_from(Json keys);

// A crash that one of `count` variables causes, V1, with the trials of a binary search.
Record searched_record(std::size_t count);

// Markdown, HTML, shell, Dockerfile and terminal syntax, all of which must stay text.
std::string hostile_text();

}  // namespace reprobox::tests

// Reads requirements into specs that stand alone: -r and -c are followed, and local files move into the store.
#pragma once

#include "images/manager/manager.hpp"

namespace reprobox::images::pip {

Strings read_requirements(const Strings& lines, const Locate& locate, Store& store);
Strings read_requirements_file(const fs::path& file, const Locate& locate, Store& store);

}  // namespace reprobox::images::pip

// Python packages from PyPI or the user's own index. The host's pip downloads; whatever runs, runs in the sandbox.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "images/manager/manager.hpp"

namespace reprobox::images {

std::unique_ptr<Manager> make_pip(Context& context);

// Whether a stored file of this name is a project's folder, as `pip: [.]` gives.
bool is_project_folder(std::string_view file_name);

// Whether the build of some project's folder among the specs asks git for its version or its files.
bool builds_with_git(const Strings& specs);

}  // namespace reprobox::images

// Python packages from PyPI or the user's own index. The host's pip downloads; whatever runs, runs in the sandbox.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "images/pins/manager.hpp"

namespace reprobox::images {

std::unique_ptr<Manager> make_pip(Context& context);

}  // namespace reprobox::images

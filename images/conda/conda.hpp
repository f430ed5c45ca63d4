// conda packages at /opt/conda: resolved and downloaded by micromamba, installed as a layer each.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "images/manager/manager.hpp"

namespace reprobox::images {

std::unique_ptr<Manager> make_conda(Context& context);

}  // namespace reprobox::images

// Poetry's own way to write requirements, in pip's.
#pragma once

#include "sandbox/base/json.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::project {

// "^1.2" gives ">=1.2,<2". pip has no "or", so alternatives become the range that spans them.
std::string poetry_range(const std::string& constraint);

// Those of [tool.poetry] and its usual groups.
Strings poetry_requirements(const Json& table);

}  // namespace reprobox::project

// Packages that install without an error and then do not work, because the sandbox has only one user.
#pragma once

#include <vector>

#include "sandbox/spec/missing.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

// Looks at the root that this process is in.
void name_servers_that_need_a_user(const Spec& spec, std::vector<Missing>& missing);

}  // namespace reprobox::sandbox

// The CPUs that this process may run on.
#pragma once

#include <vector>

namespace reprobox::sandbox {

std::vector<int> allowed_cpus();
void keep_to_cpus(const std::vector<int>& cpus);

}  // namespace reprobox::sandbox
